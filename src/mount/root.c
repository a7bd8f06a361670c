#include <errno.h>

#include "base/path.h"
#include "base/text.h"
#include "mount/builder.h"

int root_create(struct builder *builder, struct error *err)
{
	TRY(scaffold_make_root(&builder->scaffold, &builder->root, err));

	int unsealed = fcntl(builder->root, F_DUPFD_CLOEXEC, 0);

	LIST_ADD(&builder->arena, builder->unsealed, unsealed);
	return unsealed < 0 ? error_errno(err, "cannot make the sandbox's root") : 0;
}

/* While something is mounted on a file in a view, the host's putting a directory there does not
 * show. */
static void hold_file_in_the_way(struct builder *builder, const struct mount_op *op)
{
	struct mount_op above = *op;
	AUTO_CLOSE int file = -1;

	while (file < 0 && errno == ENOTDIR) {
		above.target = path_parent(&builder->arena, above.target);
		file = cover_open_place(builder, &above);
	}

	AUTO_CLOSE int copy = filesystem_clone(file, "");

	filesystem_attach(copy, file);
}

static int cover(struct builder *builder, const struct mount_op *op, struct error *err)
{
	struct place made;

	/* These stand for an op that would have made its place. */
	if (op->kind != MOUNT_READ_ONLY && !op->cover.is_optional &&
	    target_prepare(builder, op, &made, err) < 0)
		return cover_is_needless(builder, op) ? 0 : -err->code;

	AUTO_CLOSE int place = cover_open_place(builder, op);

	if (place >= 0)
		return cover_lay(builder, op, place, err);
	if (cover_is_needless(builder, op)) {
		if (errno == ENOTDIR && op->cover.is_masked)
			hold_file_in_the_way(builder, op);
		return 0;
	}
	error_errno(err, "cannot cover %s", op->target);
	return err->code == ENOENT ? error_classify(err, ERROR_HOST_CHANGED) : -err->code;
}

static int export(struct builder *builder, int tree, struct error *err)
{
	AUTO_CLOSE int view = filesystem_clone(tree, "");

	if (view < 0 || filesystem_make_read_only(view, 0) < 0 ||
	    builder->links.hand_out(builder->links.context, builder->current, view) < 0)
		return error_errno(err, "cannot hand a directory to the launcher");
	return 0;
}

static int seal(struct builder *builder, const struct mount_op *op, int *tree, struct error *err)
{
	const mount_list *ops = &builder->spec->mounts;

	if (op + 1 < ops->items + ops->count && path_beneath(op[1].target, op->target))
		LIST_ADD(&builder->arena, builder->unsealed, fd_take(tree));
	else if (filesystem_make_read_only(*tree, 0) < 0)
		return error_errno(err, "cannot make %s read-only", op->target);
	return 0;
}

/* Takes TREE over. It is -1, with errno set, if it could not be made. */
static int attach_new(struct builder *builder, const struct mount_op *op, int tree,
		      struct error *err)
{
	AUTO_CLOSE int owned = tree;

	return owned < 0 ? error_errno(err, "cannot make %s", op->target)
			 : target_attach(builder, op, owned, err);
}

static int add_directory(struct builder *builder, const struct mount_op *op, mode_t mode,
			 struct error *err)
{
	AUTO_CLOSE int tree = scaffold_directory(&builder->scaffold, mode);

	if (tree < 0 ||
	    (op->kind == MOUNT_TMPFS && op->tmpfs.is_stand_in && stand_in_fill(tree) < 0))
		return error_errno(err, "cannot make %s", op->target);
	TRY(target_attach(builder, op, tree, err));
	for (size_t i = 0; op->kind == MOUNT_EXPORT && i < op->tmpfs.view_count; i++)
		TRY(export(builder, tree, err));
	return op->read_only ? seal(builder, op, &tree, err) : 0;
}

int root_apply(struct builder *builder, const struct mount_op *op, struct error *err)
{
	AUTO_CLOSE int tree = -1;
	struct place place;

	builder->current = op;
	switch (op->kind) {
	case MOUNT_BIND:
		TRY(source_open_bind(builder, op, &tree, err));
		TRY(target_attach(builder, op, tree, err));
		TRY(view_lay(builder, op, err));
		return cover_keep_original(builder, op, tree, err);
	case MOUNT_IMAGE:
		TRY(source_open_bind(builder, op, &tree, err));
		return target_attach(builder, op, tree, err);
	case MOUNT_TMPFS:
	case MOUNT_EXPORT:
		return add_directory(builder, op, op->tmpfs.mode, err);
	case MOUNT_PASSAGE:
		return add_directory(builder, op, op->cover.is_listable ? 0555 : 0111, err);
	case MOUNT_IMPORT:
		return attach_new(builder, op,
				  fd_take(&builder->links.imports.fds[op->import.number]), err);
	case MOUNT_DIRECTORY:
	case MOUNT_SYMLINK:
		return target_prepare(builder, op, &place, err);
	case MOUNT_FILE:
		return attach_new(builder, op, source_open_file(builder, op), err);
	case MOUNT_PROC:
		TRY(filesystem_create_proc(&tree, err));
		return target_attach(builder, op, tree, err);
	case MOUNT_DEVPTS:
		return attach_new(builder, op, filesystem_create_devpts(), err);
	case MOUNT_MQUEUE:
		return attach_new(builder, op, filesystem_create("mqueue", NULL, FILESYSTEM_INERT),
				  err);
	case MOUNT_LISTENER:
		return attach_new(builder, op, source_open_listener(builder), err);
	case MOUNT_READ_ONLY:
	case MOUNT_HIDDEN:
	case MOUNT_BLOCKED_PROGRAM:
	case MOUNT_PIN:
		return cover(builder, op, err);
	case MOUNT_BAN:
		return 0;
	}
	return error_set(err, EINVAL, "cannot make %s", op->target);
}

int root_seal(struct builder *builder, struct error *err)
{
	LIST_EACH(fd, builder->unsealed)
		if (filesystem_make_read_only(*fd, 0) < 0)
			return error_errno(err, "cannot make the sandbox's root read-only");
	return 0;
}

static int pivot_into_root(struct builder *builder, struct error *err)
{
	TRY(scaffold_pivot(&builder->scaffold, builder->root, err));
	/* Later changes must reach the mount namespaces that the command makes. */
	if (builder->spec->lends_namespace && mount(NULL, "/", NULL, MS_REC | MS_SHARED, NULL) < 0)
		return error_errno(err, "cannot let mounts propagate");
	return 0;
}

int mount_build_root(const struct spec *spec, const struct mount_links *links, int *tmpfs,
		     struct error *err)
{
	AUTO_BUILDER struct builder builder = builder_new(spec);

	builder.links = *links;
	TRY(builder_raise_scaffold(&builder, "/", err));
	TRY(root_create(&builder, err));
	LIST_EACH(op, spec->mounts)
		if (root_apply(&builder, op, err) < 0)
			return op->cause == CAUSE_DEFAULT ? -err->code
							  : error_context(err, op->origin);
	TRY(cover_fix_pins(&builder, err));
	TRY(root_seal(&builder, err));
	TRY(pivot_into_root(&builder, err));
	*tmpfs = fd_take(&builder.scaffold.fd);
	return 0;
}
