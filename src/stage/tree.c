/* Looking into a stage, or into the directory beneath it, without being led anywhere else. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/process.h"
#include "ns/ids.h"
#include "stage/changes.h"

int changes_gain_access(struct error *err)
{
	const struct id_pair own = {geteuid(), getegid()};

	if (own.uid == 0)
		return 0;
	return unshare(CLONE_NEWUSER) < 0 ? process_refuse_namespaces(err)
					  : ids_map_self(own, own, err);
}

bool changes_choose(const text_list *chosen, const char *path)
{
	LIST_EACH(top, *chosen)
		if (beneath_rest(path, *top))
			return true;
	return chosen->count == 0;
}

static int64_t nanoseconds(struct timespec time)
{
	return (int64_t)((uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

int changes_look(int directory, const char *name, struct version *entry)
{
	struct stat status;

	*entry = (struct version){0};
	if (directory < 0)
		return 0;
	if (fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
		return errno == ENOENT ? 0 : -1;
	*entry = (struct version){status.st_mode,
				  status.st_uid,
				  status.st_gid,
				  status.st_nlink,
				  status.st_ino,
				  status.st_size,
				  nanoseconds(status.st_mtim),
				  nanoseconds(status.st_ctim)};
	return 0;
}
