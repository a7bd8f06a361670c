/* What the command gives up before it is executed. */
#include <errno.h>
#include <fcntl.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "base/kernel.h"
#include "base/path.h"
#include "base/text.h"
#include "landlock/parts.h"
#include "ns/state.h"

#define FS(name) LANDLOCK_ACCESS_FS_##name
#define READING (FS(EXECUTE) | FS(READ_FILE) | FS(READ_DIR))
#define OF_FILES                                                                                   \
	(FS(EXECUTE) | FS(READ_FILE) | FS(WRITE_FILE) | FS(TRUNCATE) | FS(IOCTL_DEV) |             \
	 FS(RESOLVE_UNIX))

struct ruleset {
	struct arena *arena;
	const mount_list *ops;
	uint64_t handled;
	int fd;
};

static uint64_t rights_of_kernel(int abi)
{
	return (FS(MAKE_SYM) * 2 - 1) | (abi >= LANDLOCK_ABI_REFER ? FS(REFER) : 0) |
	       (abi >= LANDLOCK_ABI_TRUNCATE ? FS(TRUNCATE) : 0) |
	       (abi >= LANDLOCK_ABI_IOCTL ? FS(IOCTL_DEV) : 0) |
	       (abi >= LANDLOCK_ABI_SOCKETS ? FS(RESOLVE_UNIX) : 0);
}

static uint64_t rights_of(const struct mount_op *op)
{
	const uint64_t writing =
		~(FS(MAKE_CHAR) | FS(MAKE_BLOCK) | FS(IOCTL_DEV) | FS(RESOLVE_UNIX));
	uint64_t rights = op->read_only ? READING : writing;

	if (op->kind == MOUNT_BIND && op->bind.devices)
		rights |= FS(WRITE_FILE) | FS(TRUNCATE) | FS(IOCTL_DEV);
	return op->allows_sockets ? rights | FS(RESOLVE_UNIX) : rights;
}

static int allow(const struct ruleset *ruleset, const char *path, uint64_t rights)
{
	AUTO_CLOSE int fd = fd_open_exact(path, O_PATH);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0)
		return -1;
	return kernel_landlock_allow(ruleset->fd, fd,
				     rights & ruleset->handled &
					     (S_ISDIR(status.st_mode) ? UINT64_MAX : OF_FILES));
}

/* The ops beneath a share follow it. */
static const struct mount_op *hidden_beneath(const struct ruleset *ruleset,
					     const struct mount_op *share, const char *path)
{
	const struct mount_op *end = ruleset->ops->items + ruleset->ops->count;

	for (const struct mount_op *op = share; op < end && path_beneath(op->target, share->target);
	     op++)
		if (mount_hides(op) && path_beneath(op->target, path))
			return op;
	return NULL;
}

/* A rule holds for all beneath it, so above a hidden path each other name gets its own. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static int allow_around(const struct ruleset *ruleset, const struct mount_op *share,
			const char *path)
{
	const struct mount_op *hidden = hidden_beneath(ruleset, share, path);

	if (!hidden)
		return allow(ruleset, path, rights_of(share));
	if (text_equal(hidden->target, path))
		return 0;
	if (allow(ruleset, path, FS(READ_DIR)) < 0)
		return -1;

	const text_list names = fd_list_directory(ruleset->arena, AT_FDCWD, path, "");

	LIST_EACH(name, names)
		if (allow_around(ruleset, share, path_join(ruleset->arena, path, *name)) < 0 &&
		    errno != ELOOP && errno != ENOENT && errno != EACCES)
			return -1;
	return 0;
}

static int restrict_files(const struct spec *spec, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const struct kernel_landlock_ruleset wanted = {
		.handled_access_fs = rights_of_kernel(spec->landlock.abi),
		.handled_access_net =
			spec->landlock.has_loopback ? LANDLOCK_ACCESS_NET_CONNECT_TCP : 0,
		.scoped = spec->landlock.scopes
				  ? LANDLOCK_SCOPE_SIGNAL | LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
				  : 0};
	AUTO_CLOSE int fd = (int)syscall(SYS_landlock_create_ruleset, &wanted, sizeof(wanted), 0);
	const struct ruleset ruleset = {.arena = &arena,
					.ops = &spec->mounts,
					.handled = wanted.handled_access_fs,
					.fd = fd};

	if (fd < 0 || init_allow_descriptors(spec, fd, ruleset.handled) < 0)
		return error_errno(err, "cannot apply Landlock");
	LIST_EACH(op, spec->mounts) {
		if ((op->kind != MOUNT_BIND && op->kind != MOUNT_TMPFS) ||
		    allow_around(&ruleset, op, op->target) == 0)
			continue;
		error_errno(err, "%s: cannot share %s", op->origin, op->target);
		return err->code == ENOENT || err->code == ELOOP
			       ? error_classify(err, ERROR_HOST_CHANGED)
			       : -err->code;
	}
	if (syscall(SYS_landlock_restrict_self, fd, 0) < 0)
		return error_errno(err, "cannot apply Landlock");
	return 0;
}

/* Under no_new_privs, even root's exec gains none back. */
static int drop_capabilities(bool overrides_modes)
{
	const cap_value_t kept = CAP_DAC_OVERRIDE;
	cap_t now = cap_get_proc();
	cap_flag_value_t is_held = CAP_CLEAR;

	cap_get_flag(now, kept, CAP_PERMITTED, &is_held);
	cap_clear(now);
	if (overrides_modes) {
		cap_set_flag(now, CAP_PERMITTED, 1, &kept, is_held);
		cap_set_flag(now, CAP_EFFECTIVE, 1, &kept, is_held);
	}

	const int result = cap_set_proc(now);

	cap_free(now);
	return result;
}

/* As one program, since each that is loaded costs a pass of the kernel's compiler. */
static int load_filter(const struct spec *spec, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	filter_program seals = {0};
	filter_program list = {0};
	filter_program joined = {0};

	TRY(filter_choose(&arena, FILTER_SEALS + spec->landlock.seals, NULL, &seals, err));
	/* The one that the supervisor has loaded for the monitor also refuses. */
	if (spec->watch.refusals)
		LIST_ADD(&arena, list,
			 (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
	else
		TRY(filter_choose(&arena, spec->filter, &spec->calls, &list, err));
	filter_append_reporting(&arena, &seals, SECCOMP_RET_ERRNO | EPERM, &joined);
	LIST_EACH(step, list)
		LIST_ADD(&arena, joined, *step);
	if (filter_install(&joined, 0) < 0)
		return error_errno(err, "cannot load the system call filter");
	return 0;
}

int landlock_confine(const struct spec *spec, struct error *err)
{
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
		return error_errno(err, "cannot give up privileges");
	TRY(restrict_files(spec, err));
	if (drop_capabilities(spec->landlock.overrides_modes) < 0 ||
	    prctl(PR_SET_PDEATHSIG, SIGKILL) < 0)
		return error_errno(err, "cannot drop capabilities");
	return load_filter(spec, err);
}
