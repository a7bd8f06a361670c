/* The directory on the host that holds the command's home and its TMPDIR. */
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "landlock/supervisor.h"
#include "store/prune.h"

static const char *top_of(const struct spec *spec)
{
	LIST_EACH(op, spec->mounts)
		if (op->kind == MOUNT_TMPFS)
			return op->target;
	return NULL;
}

int own_directory_make(const struct spec *spec, struct error *err)
{
	const char *top = top_of(spec);
	const char *rescued = NULL; /* The home, if the launcher has made it elsewhere. */
	const char *closed = NULL;  /* The home, if it could not. */
	const mode_t mask = umask(0);
	int result = 0;

	LIST_EACH(op, spec->mounts) {
		const bool is_own = path_beneath(op->target, top) ||
				    (rescued && path_beneath(op->target, rescued));

		rescued = mount_is_rescued(op) ? op->target : rescued;
		if (result < 0 || !is_own)
			continue;
		if (op->kind == MOUNT_SYMLINK ? symlink(op->link.text, op->target)
					      : mkdir(op->target, S_IRWXU)) {
			error_errno(err,
				    "cannot make %s, for the command's home and temporary files",
				    op->target);
			result = error_remedy(err,
					      "set TMPDIR to a directory that you can write to");
		}
	}
	LIST_EACH(op, spec->mounts) {
		closed = op->kind == MOUNT_DIRECTORY && op->read_only ? op->target : closed;
		if (op->kind == MOUNT_DIRECTORY && closed && path_beneath(op->target, closed))
			chmod(op->target, CLOSED_PLACE);
	}
	umask(mask);
	return result;
}

int own_directory_remove(const struct spec *spec, struct error *err)
{
	const char *top = top_of(spec);
	struct stat status;

	if (lstat(top, &status) < 0 || status.st_uid != geteuid())
		return 0;
	return prune_remove(top, err);
}
