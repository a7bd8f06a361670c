#include <errno.h>

#include "base/kernel.h"
#include "base/message.h"
#include "base/path.h"
#include "base/text.h"
#include "mount/builder.h"

int root_create(struct builder *builder, struct error *err)
{
	builder->root = source_private_directory(builder, 0755);
	if (builder->root < 0 ||
	    move_mount(builder->root, "", builder->scaffold, "0", MOVE_MOUNT_F_EMPTY_PATH) < 0)
		return error_errno(err, "cannot make the sandbox's root");

	int unsealed = fcntl(builder->root, F_DUPFD_CLOEXEC, 0);

	LIST_ADD(&builder->arena, builder->unsealed, unsealed);
	return unsealed < 0 ? error_errno(err, "cannot make the sandbox's root") : 0;
}

static int cover(struct builder *builder, const struct mount_op *op, struct error *err)
{
	struct place made;

	/* These stand for an op that would have made its place. */
	if (op->kind != MOUNT_READ_ONLY && !op->is_optional &&
	    target_prepare(builder, op, &made, err) < 0)
		return cover_is_needless(builder, op) ? 0 : -err->code;

	AUTO_CLOSE int place = cover_open_place(builder, op);

	if (place >= 0)
		return cover_lay(builder, op, place, err);
	return cover_is_needless(builder, op) ? 0 : error_errno(err, "cannot cover %s", op->target);
}

static int export(struct builder *builder, int tree, struct error *err)
{
	AUTO_CLOSE int view = source_clone(tree, "");

	if (view < 0 || source_make_read_only(view, 0) < 0 ||
	    message_send_fd(builder->links.launcher, MESSAGE_TREE, 0, view) < 0)
		return error_errno(err, "cannot hand a directory to the launcher");
	return 0;
}

static int seal(struct builder *builder, const struct mount_op *op, int *tree, struct error *err)
{
	const mount_list *ops = &builder->plan->mounts;

	if (op + 1 < ops->items + ops->count && path_beneath(op[1].target, op->target))
		LIST_ADD(&builder->arena, builder->unsealed, fd_take(tree));
	else if (source_make_read_only(*tree, 0) < 0)
		return error_errno(err, "cannot make %s read-only", op->target);
	return 0;
}

int root_apply(struct builder *builder, const struct mount_op *op, struct error *err)
{
	AUTO_CLOSE int tree = -1;
	struct place place;

	if (op->kind == MOUNT_SYMLINK || op->kind == MOUNT_DIRECTORY)
		return target_prepare(builder, op, &place, err);
	/* A hidden directory with a share beneath it is built like any other. */
	if (op->kind == MOUNT_READ_ONLY || op->kind == MOUNT_PIN ||
	    (op->kind == MOUNT_HIDDEN && !(op->mode && op->is_directory)))
		return cover(builder, op, err);
	TRY(source_open(builder, op, &tree, err));
	TRY(target_attach(builder, op, tree, err));
	if (op->kind == MOUNT_BIND)
		return cover_keep_original(builder, op, tree, err);
	if ((op->kind == MOUNT_TMPFS || op->kind == MOUNT_HIDDEN) && op->read_only)
		return seal(builder, op, &tree, err);
	return op->kind == MOUNT_EXPORT ? export(builder, tree, err) : 0;
}

int root_seal(struct builder *builder, struct error *err)
{
	LIST_EACH(fd, builder->unsealed)
		if (source_make_read_only(*fd, 0) < 0)
			return error_errno(err, "cannot make the sandbox's root read-only");
	return 0;
}

static int pivot_into_root(struct builder *builder, struct error *err)
{
	const struct plan *plan = builder->plan;
	AUTO_CLOSE int old_root =
		plan->lends_namespace || plan->direct.is_used ? open("/", O_PATH | O_CLOEXEC) : -1;

	/* Each unmount waits for RCU. Beneath the old root rather than on it, the scaffold needs
	 * none. */
	if (move_mount(builder->scaffold, "", AT_FDCWD, "/proc", MOVE_MOUNT_F_EMPTY_PATH) < 0 ||
	    fchdir(builder->root) < 0 || syscall(SYS_pivot_root, ".", ".") < 0)
		return error_errno(err, "cannot pivot into the sandbox's root");
	/* The old root now lies on top of the new one. */
	if (umount2(".", MNT_DETACH) < 0)
		return error_errno(err, "cannot detach the host's root");
	/* Whoever lets go of it last takes its mounts apart, and the launcher has nothing to do. */
	if (old_root >= 0)
		message_send_fd(builder->links.launcher, MESSAGE_OLD_ROOT, 0, old_root);
	fd_close(&old_root);
	/* Later changes must reach the mount namespaces that the command makes. */
	if (plan->lends_namespace && mount(NULL, "/", NULL, MS_REC | MS_SHARED, NULL) < 0)
		return error_errno(err, "cannot let mounts propagate");
	return 0;
}

int mount_build_root(const struct plan *plan, const struct mount_links *links, struct error *err)
{
	AUTO_BUILDER struct builder builder = builder_new(plan);

	builder.links = *links;
	TRY(builder_raise_scaffold(&builder, "/", err));
	TRY(root_create(&builder, err));
	LIST_EACH(op, plan->mounts)
		if ((plan->direct.is_used ? direct_apply : root_apply)(&builder, op, err) < 0)
			return text_equal(op->origin, ORIGIN_DEFAULT)
				       ? -err->code
				       : error_context(err, op->origin);
	TRY(cover_fix_pins(&builder, err));
	if (!plan->direct.is_used)
		TRY(root_seal(&builder, err));
	return pivot_into_root(&builder, err);
}
