/*
 * Landlock closes what namespaces leave open: abstract sockets under --net, and host files that
 * /proc/self/fd or /proc/self/exe would reopen with more rights than they were passed with.
 */
#include <errno.h>
#include <fcntl.h>

#include "base/kernel.h"
#include "ns/state.h"

/* Keeps /dev/stdout working. EBADFD is a pipe or a socket, which Landlock leaves alone. */
static int allow_passed(int ruleset, int fd, uint64_t write_rights, uint64_t other_rights)
{
	uint64_t rights = other_rights;
	int mode = fcntl(fd, F_GETFL);

	if (mode < 0)
		return -1;
	mode &= O_ACCMODE;

	if (mode != O_RDONLY)
		rights |= write_rights;
	if (mode != O_WRONLY)
		rights |= LANDLOCK_ACCESS_FS_READ_FILE;
	return kernel_landlock_allow(ruleset, fd, rights) < 0 && errno != EBADFD ? -1 : 0;
}

int init_allow_descriptors(const struct spec *spec, int ruleset, uint64_t handled)
{
	const uint64_t writing =
		handled & (LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_TRUNCATE);
	const uint64_t controlling = handled & LANDLOCK_ACCESS_FS_IOCTL_DEV;

	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (allow_passed(ruleset, fd, writing, controlling) < 0)
			return -1;
	LIST_EACH(fd, spec->command.kept_fds)
		if (allow_passed(ruleset, *fd, writing, controlling | LANDLOCK_ACCESS_FS_EXECUTE) <
		    0)
			return -1;
	return 0;
}

static int allow_files(const struct spec *spec, int ruleset, uint64_t handled)
{
	AUTO_CLOSE int root = open("/", O_PATH | O_CLOEXEC);

	if (root < 0 || kernel_landlock_allow(ruleset, root, handled) < 0)
		return -1;
	return init_allow_descriptors(spec, ruleset, handled);
}

/* Servers inside the sandbox need no rule. */
static int allow_sockets(const struct spec *spec, int ruleset)
{
	if (!spec->landlock.sockets)
		return 0;
	LIST_EACH(op, spec->mounts) {
		AUTO_CLOSE int share =
			op->allows_sockets ? open(op->target, O_PATH | O_CLOEXEC) : -1;

		if (share >= 0 &&
		    kernel_landlock_allow(ruleset, share, LANDLOCK_ACCESS_FS_RESOLVE_UNIX) < 0 &&
		    errno != EBADFD)
			return -1;
	}
	return 0;
}

int init_restrict_with_landlock(const struct spec *spec, struct error *err)
{
	struct kernel_landlock_ruleset wanted = {0};

	if (spec->landlock.scopes)
		wanted.scoped = LANDLOCK_SCOPE_SIGNAL | LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET;
	if (spec->landlock.files)
		wanted.handled_access_fs = LANDLOCK_ACCESS_FS_EXECUTE |
					   LANDLOCK_ACCESS_FS_READ_FILE |
					   LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REFER;
	if (spec->landlock.files && spec->landlock.abi >= LANDLOCK_ABI_TRUNCATE)
		wanted.handled_access_fs |= LANDLOCK_ACCESS_FS_TRUNCATE;
	if (!wanted.scoped && !wanted.handled_access_fs)
		return 0;

	const uint64_t file_rights = wanted.handled_access_fs;

	if (spec->landlock.sockets)
		wanted.handled_access_fs |= LANDLOCK_ACCESS_FS_RESOLVE_UNIX;

	AUTO_CLOSE int ruleset =
		(int)syscall(SYS_landlock_create_ruleset, &wanted, sizeof(wanted), 0);

	if (ruleset < 0 || (spec->landlock.files && allow_files(spec, ruleset, file_rights) < 0) ||
	    allow_sockets(spec, ruleset) < 0 || syscall(SYS_landlock_restrict_self, ruleset, 0) < 0)
		return error_errno(err, "cannot apply Landlock");
	return 0;
}
