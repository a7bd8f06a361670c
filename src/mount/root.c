#include <errno.h>

#include "base/kernel.h"
#include "base/message.h"
#include "base/text.h"
#include "mount/builder.h"

static void builder_free(struct builder *builder)
{
	LIST_EACH(fd, builder->unsealed)
		fd_close(fd);
	fd_close(&builder->parent);
	fd_close(&builder->root);
	fd_close(&builder->scaffold);
	arena_free(&builder->arena);
}

static int create_empty_root(struct builder *builder, struct error *err)
{
	/* Otherwise a mount that the host makes later would appear, writable, in a share. */
	if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0) {
		error_errno(err, "cannot take over the mount namespace");
		return error_classify(err, ERROR_NAMESPACES);
	}
	builder->scaffold =
		source_new_filesystem("tmpfs", NULL, MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV);
	if (builder->scaffold < 0 && errno == ENOSYS) {
		error_errno(err, "cannot use the descriptor-based mount calls");
		return error_remedy(err, "fortify needs Linux 5.12 or later");
	}
	if (builder->scaffold < 0 ||
	    move_mount(builder->scaffold, "", AT_FDCWD, "/", MOVE_MOUNT_F_EMPTY_PATH) < 0 ||
	    (builder->root = source_private_directory(builder, 0755)) < 0 ||
	    move_mount(builder->root, "", builder->scaffold, "0", MOVE_MOUNT_F_EMPTY_PATH) < 0)
		return error_errno(err, "cannot make the sandbox's root");

	int unsealed = fcntl(builder->root, F_DUPFD_CLOEXEC, 0);

	LIST_ADD(&builder->arena, builder->unsealed, unsealed);
	return unsealed < 0 ? error_errno(err, "cannot make the sandbox's root") : 0;
}

static int make_read_only(struct builder *builder, const struct mount_op *op, struct error *err)
{
	AUTO_CLOSE int place = kernel_openat2(builder->root, op->target, O_PATH | O_CLOEXEC,
					      RESOLVE_IN_ROOT | RESOLVE_NO_SYMLINKS);

	if (place < 0 && errno == ENOENT)
		return 0;

	AUTO_CLOSE int tree = place < 0 ? -1 : source_clone(place, "");

	if (tree < 0 || source_make_read_only(tree, AT_RECURSIVE) < 0 ||
	    move_mount(tree, "", place, "", MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH) < 0)
		return error_errno(err, "cannot make %s read-only", op->target);
	return 0;
}

static int export(struct builder *builder, int tree, struct error *err)
{
	AUTO_CLOSE int view = source_clone(tree, "");

	if (view < 0 || source_make_read_only(view, 0) < 0 ||
	    message_send_fd(builder->links.launcher, MESSAGE_TREE, 0, view) < 0)
		return error_errno(err, "cannot hand a directory to the launcher");
	return 0;
}

static int apply(struct builder *builder, const struct mount_op *op, struct error *err)
{
	AUTO_CLOSE int tree = -1;
	struct place place;

	if (op->kind == MOUNT_SYMLINK || op->kind == MOUNT_DIRECTORY)
		return target_prepare(builder, op, &place, err);
	if (op->kind == MOUNT_READ_ONLY)
		return make_read_only(builder, op, err);
	TRY(source_open(builder, op, &tree, err));
	TRY(target_attach(builder, op, tree, err));
	if (op->kind == MOUNT_TMPFS && op->read_only)
		LIST_ADD(&builder->arena, builder->unsealed, fd_take(&tree));
	return op->kind == MOUNT_EXPORT ? export(builder, tree, err) : 0;
}

static int pivot_into_root(struct builder *builder, struct error *err)
{
	LIST_EACH(fd, builder->unsealed)
		if (source_make_read_only(*fd, 0) < 0)
			return error_errno(err, "cannot make the sandbox's root read-only");
	/* Each unmount waits for RCU. Beneath the old root rather than on it, the scaffold needs
	 * none. */
	if (move_mount(builder->scaffold, "", AT_FDCWD, "/proc", MOVE_MOUNT_F_EMPTY_PATH) < 0 ||
	    fchdir(builder->root) < 0 || syscall(SYS_pivot_root, ".", ".") < 0)
		return error_errno(err, "cannot pivot into the sandbox's root");
	/* The old root now lies on top of the new one. */
	if (umount2(".", MNT_DETACH) < 0)
		return error_errno(err, "cannot detach the host's root");
	return 0;
}

int mount_build_root(const struct plan *plan, const struct mount_links *links, struct error *err)
{
	__attribute__((cleanup(builder_free))) struct builder builder = {
		.links = *links, .scaffold = -1, .root = -1, .parent = -1};

	TRY(create_empty_root(&builder, err));
	LIST_EACH(op, plan->mounts)
		if (apply(&builder, op, err) < 0)
			return text_equal(op->origin, ORIGIN_DEFAULT)
				       ? -err->code
				       : error_context(err, op->origin);
	return pivot_into_root(&builder, err);
}
