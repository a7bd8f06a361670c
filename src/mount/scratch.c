/* Overlays: that of --scratch, whose upper layer is in the scaffold, and bubblewrap's. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/text.h"
#include "mount/builder.h"

static int explain(const struct mount_op *op, struct error *err)
{
	error_errno(err, "cannot lay an overlay on %s", op->source);
	if (err->code == ENODEV)
		return error_remedy(err, "this kernel has no overlayfs; as root: modprobe overlay");
	if (err->code != EINVAL)
		return -err->code;
	error_set(
		err, EINVAL,
		"cannot lay an overlay on %s: another file system is mounted beneath it, or its own cannot be a lower layer",
		op->source);
	return error_remedy(err, "name a directory beneath which findmnt shows no mount");
}

/* The layers have relative names, since the scaffold has no other and a path could hold a colon. */
int scratch_overlay(struct builder *builder, const struct mount_op *op, int *tree,
		    struct error *err)
{
	const char *lower = builder_next_name(builder);
	const char *upper = builder_next_name(builder);
	const char *work = builder_next_name(builder);
	const char *const settings[] = {"lowerdir", lower,	 "upperdir", upper, "workdir",
					work,	    "userxattr", NULL,	     NULL};
	struct stat status;

	if (fstat(*tree, &status) < 0 || fchdir(builder->scaffold) < 0 || mkdir(lower, 0) < 0 ||
	    mkdir(upper, status.st_mode & ALLPERMS) < 0 || mkdir(work, 0700) < 0 ||
	    move_mount(*tree, "", AT_FDCWD, lower, MOVE_MOUNT_F_EMPTY_PATH) < 0)
		return error_errno(err, "cannot prepare an overlay on %s", op->source);
	fd_replace(tree, source_new_filesystem("overlay", settings,
					       MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV));
	return *tree < 0 ? explain(op, err) : 0;
}

/* A short name in the scaffold for the host's PATH, or if that is NULL for a new directory. */
static const char *name_layer(struct builder *builder, const char *path, int *result)
{
	const char *name = builder_next_name(builder);

	if ((path ? symlinkat(path, builder->scaffold, name)
		  : mkdirat(builder->scaffold, name, 0755)) < 0)
		*result = -1;
	return name;
}

/* mount() takes a page of options, where fsconfig() takes 256 bytes. */
int scratch_layers(struct builder *builder, const struct mount_op *op, int *tree, struct error *err)
{
	struct arena *arena = &builder->arena;
	int result = fchdir(builder->scaffold);
	const char *place = name_layer(builder, NULL, &result);
	const char *writable = "";
	text_list lower = {0};

	for (size_t i = op->layers.count; i-- > 0;)
		LIST_ADD(arena, lower, name_layer(builder, op->layers.items[i], &result));
	if (!op->read_only)
		writable = arena_format(arena, "upperdir=%s,workdir=%s,",
					name_layer(builder, op->source, &result),
					name_layer(builder, op->work, &result));

	const char *options = arena_format(arena, "userxattr,%slowerdir=%s", writable,
					   text_join(arena, &lower, ":"));

	if (strlen(options) >= 4096)
		return error_set(err, E2BIG, "the overlay has too many layers");
	if (result < 0 || mount("overlay", place, "overlay", MS_NOSUID | MS_NODEV, options) < 0 ||
	    (*tree = source_clone(builder->scaffold, place)) < 0)
		return error_errno(err, errno == ELOOP
						? "one of the overlay's directories lies in another"
						: "cannot make the overlay");
	return 0;
}
