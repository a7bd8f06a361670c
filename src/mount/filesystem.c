#include "mount/filesystem.h"

#include <errno.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/fd.h"

int filesystem_create(const char *type, const char *const *settings, unsigned int attributes)
{
	return filesystem_create_named(type, type, settings, attributes);
}

int filesystem_create_named(const char *type, const char *source, const char *const *settings,
			    unsigned int attributes)
{
	AUTO_CLOSE int context = fsopen(type, FSOPEN_CLOEXEC);

	if (context < 0 || fsconfig(context, FSCONFIG_SET_STRING, "source", source, 0) < 0)
		return -1;
	for (; settings && *settings; settings += 2)
		if (fsconfig(context, settings[1] ? FSCONFIG_SET_STRING : FSCONFIG_SET_FLAG,
			     settings[0], settings[1], 0) < 0)
			return -1;
	if (fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) < 0)
		return -1;
	return fsmount(context, FSMOUNT_CLOEXEC, attributes);
}

int filesystem_create_devpts(void)
{
	static const char *const settings[] = {"ptmxmode", "0666", "mode", "0620", NULL};

	return filesystem_create("devpts", settings, FILESYSTEM_INERT & ~MOUNT_ATTR_NODEV);
}

int filesystem_create_proc(int *tree, struct error *err)
{
	*tree = filesystem_create("proc", NULL, FILESYSTEM_INERT);
	if (*tree >= 0)
		return 0;
	error_errno(err, "cannot make a new /proc");
	if (err->code != EPERM)
		return -err->code;
	error_remedy(
		err,
		"the kernel refuses that where part of /proc is covered, as in a container; add --engine auto, --proc=none or --proc=host, or start it with --security-opt systempaths=unconfined");
	return error_classify(err, ERROR_PROC);
}

int filesystem_create_served(int *tree, int *device, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};

	*device = open("/dev/fuse", O_RDWR | O_NONBLOCK | O_CLOEXEC);

	/* clang-format off */
	const char *const settings[] = {"fd", arena_format(&arena, "%d", *device),
					"user_id", arena_format(&arena, "%u", getuid()),
					"group_id", arena_format(&arena, "%u", getgid()),
					"rootmode", "40000", "allow_other", NULL, NULL};
	/* clang-format on */

	*tree = *device < 0 ? -1
			    : filesystem_create_named("fuse", "fortify", settings,
						      MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV);
	if (*tree >= 0)
		return 0;
	error_errno(err, "cannot use FUSE");
	return error_classify(err, ERROR_FUSE);
}

int filesystem_clone(int directory, const char *name)
{
	return open_tree(directory, name,
			 OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE | AT_EMPTY_PATH |
				 AT_SYMLINK_NOFOLLOW);
}

int filesystem_share(const char *path, struct mount_attr attributes, int *tree, struct error *err)
{
	/* The path was free of links when it was checked; one that has appeared since is refused.
	 */
	AUTO_CLOSE int source = fd_open_exact(path, O_PATH);

	*tree = source < 0 ? -1 : filesystem_clone(source, "");
	if (*tree >= 0 && mount_setattr(*tree, "", AT_EMPTY_PATH | AT_RECURSIVE, &attributes,
					sizeof(attributes)) == 0)
		return 0;
	if (source < 0 || !(attributes.attr_set & MOUNT_ATTR_IDMAP) ||
	    (errno != EINVAL && errno != EPERM && errno != ENOSYS)) {
		error_errno(err, "cannot share %s", path);
		return err->code == ENOENT ? error_classify(err, ERROR_HOST_CHANGED) : -err->code;
	}
	error_errno(err, "cannot ID-map %s", path);
	return error_classify(err, ERROR_ID_MAPPING);
}

int filesystem_make_read_only(int tree, unsigned int flags)
{
	struct mount_attr attributes = {.attr_set = MOUNT_ATTR_RDONLY};

	return mount_setattr(tree, "", AT_EMPTY_PATH | flags, &attributes, sizeof(attributes));
}

int filesystem_attach(int tree, int place)
{
	return move_mount(tree, "", place, "", MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH);
}
