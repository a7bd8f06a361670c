#include "repo/confine.h"

#include <errno.h>
#include <linux/securebits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "base/fd.h"
#include "base/kernel.h"
#include "base/path.h"
#include "base/status.h"
#include "base/text.h"
#include "mount/scaffold.h"
#include "ns/ids.h"
#include "seccomp/filter.h"

static const char *const system_paths[] = {"/usr",
					   "/opt",
					   "/bin",
					   "/lib",
					   "/lib64",
					   "/nix/store",
					   "/gnu/store",
					   "/etc/ld.so.cache",
					   "/home/linuxbrew/.linuxbrew"};

struct tree {
	struct scaffold scaffold;
	int root;
};

static int make_place(struct tree *tree, const char *path, bool is_directory)
{
	for (const char *end = path; (end = strchr(end + 1, '/'));)
		mkdirat(tree->root,
			arena_copy(&tree->scaffold.arena, path + 1, (size_t)(end - path - 1)),
			0755);
	if (is_directory)
		mkdirat(tree->root, path + 1, 0755);
	else
		mknodat(tree->root, path + 1, S_IFREG | 0644, 0);
	return openat(tree->root, path + 1, O_PATH | O_CLOEXEC);
}

/* What the host lacks is left out. */
static int share(struct tree *tree, const char *path, uint64_t attributes, struct error *err)
{
	AUTO_CLOSE int source =
		open_tree(AT_FDCWD, path, OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE);
	struct mount_attr wanted = {.attr_set = attributes | MOUNT_ATTR_NOSUID};
	struct stat status;

	if (source < 0 && (errno == ENOENT || errno == EACCES))
		return 0;
	if (source < 0 || fstat(source, &status) < 0 ||
	    mount_setattr(source, "", AT_EMPTY_PATH | AT_RECURSIVE, &wanted, sizeof(wanted)) < 0)
		return error_errno(err, "cannot share %s", path);

	AUTO_CLOSE int place = make_place(tree, path, S_ISDIR(status.st_mode));

	if (place < 0 || filesystem_attach(source, place) < 0)
		return error_errno(err, "cannot share %s", path);
	return 0;
}

/* Its libraries may lie beside its own directory, where the loader finds them by /proc/self/exe. */
static int share_program(struct tree *tree, const char *program, struct error *err)
{
	static const char *const beside[] = {"lib", "lib64", "libexec"};
	struct arena *arena = &tree->scaffold.arena;
	const char *prefix = path_parent(arena, path_parent(arena, program));
	AUTO_CLOSE int self = make_place(tree, "/proc/self", true);

	if (self < 0 || symlinkat(program, self, "exe") < 0)
		return error_errno(err, "cannot make /proc/self/exe");
	for (size_t i = 0; i < COUNT_OF(system_paths); i++)
		TRY(share(tree, system_paths[i], MOUNT_ATTR_RDONLY, err));
	if (faccessat(tree->root, program + 1, F_OK, 0) == 0)
		return 0;
	for (size_t i = 0; i < COUNT_OF(beside); i++)
		TRY(share(tree, path_join(arena, prefix, beside[i]), MOUNT_ATTR_RDONLY, err));
	return share(tree, program, MOUNT_ATTR_RDONLY, err);
}

static int enter_tree(const struct confinement *confinement, struct error *err)
{
	struct tree tree = {.scaffold.fd = -1, .root = -1};

	TRY(scaffold_raise(&tree.scaffold, "/", MS_PRIVATE, NULL, err));
	TRY(scaffold_make_root(&tree.scaffold, &tree.root, err));
	TRY(share_program(&tree, confinement->program, err));
	TRY(share(&tree, "/dev/null", MOUNT_ATTR_RDONLY, err));
	TRY(share(&tree, "/dev/urandom", MOUNT_ATTR_RDONLY, err));
	LIST_EACH(path, confinement->readable)
		TRY(share(&tree, *path, MOUNT_ATTR_RDONLY | FILESYSTEM_INERT, err));
	if (confinement->work_tree)
		TRY(share(&tree, confinement->work_tree, MOUNT_ATTR_RDONLY | FILESYSTEM_INERT,
			  err));
	TRY(share(&tree, confinement->writable,
		  FILESYSTEM_INERT | (confinement->work_tree ? MOUNT_ATTR_RDONLY : 0), err));
	if (mkdirat(tree.root, &CONFINE_EMPTY_DIRECTORY[1], 0755) < 0 ||
	    filesystem_make_read_only(tree.root, 0) < 0)
		return error_errno(err, "cannot finish the root");
	TRY(scaffold_pivot(&tree.scaffold, tree.root, err));
	return chdir(CONFINE_EMPTY_DIRECTORY) < 0 ? error_errno(err, "cannot enter the root") : 0;
}

/* A command may have left files of mode 0. The C library's setuid() would wait for threads that
 * only the parent has. */
static int drop_rights(const char *writable, bool is_root, struct error *err)
{
	cap_t kept = cap_from_text("cap_dac_override=eip");
	struct stat status;

	if (!kept || stat(writable, &status) < 0 ||
	    cap_set_secbits(SECBIT_NOROOT | SECBIT_NOROOT_LOCKED | SECBIT_NO_SETUID_FIXUP) < 0 ||
	    (is_root &&
	     (syscall(SYS_setgid, status.st_gid) < 0 || syscall(SYS_setuid, status.st_uid) < 0)) ||
	    cap_set_proc(kept) < 0 || cap_set_ambient(CAP_DAC_OVERRIDE, CAP_SET) < 0 ||
	    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
		return error_errno(err, "cannot drop capabilities");
	TRY(filter_load(0, NULL, err));
	return filter_load(FILTER_SEALS + (SEAL_NETWORK | SEAL_UNIX_SOCKETS), NULL, err);
}

pid_t confine_fork(const struct confinement *confinement, int complaints)
{
	const unsigned long flags = CLONE_NEWNS | CLONE_NEWPID;
	const struct id_pair own = {.uid = geteuid(), .gid = getegid()};
	pid_t child = kernel_fork(flags);
	const bool needs_mapping = child < 0 && errno == EPERM;
	struct error err;

	if (needs_mapping)
		child = kernel_fork(flags | CLONE_NEWUSER);
	if (child != 0)
		return child;

	const mode_t mask = umask(0);

	if ((needs_mapping && ids_map_self(own, own, &err) < 0) ||
	    enter_tree(confinement, &err) < 0 ||
	    drop_rights(confinement->writable, own.uid == 0 && !needs_mapping, &err) < 0) {
		dprintf(complaints, "%s\n", err.text);
		_exit(STATUS_SETUP);
	}
	umask(mask);
	return 0;
}
