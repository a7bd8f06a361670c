/*
 * Where things get mounted. No link is followed on the way: one that an earlier run left in a
 * shared directory could otherwise send a new directory, or a read-only cover, somewhere else.
 */
#include <errno.h>
#include <limits.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>

#include "base/kernel.h"
#include "base/path.h"
#include "base/text.h"
#include "mount/builder.h"

static int open_directory(int from, const char *path)
{
	return kernel_openat2(from, path, O_PATH | O_DIRECTORY | O_CLOEXEC,
			      RESOLVE_IN_ROOT | RESOLVE_NO_SYMLINKS);
}

/* The way through it to a deeper share cannot be listed either. */
static bool is_hidden(int directory)
{
	struct stat status;

	return fstat(directory, &status) == 0 && (status.st_mode & ACCESSPERMS) == 0111;
}

static int make_entry(int directory, const char *name, const struct mount_op *op)
{
	if (op->kind == MOUNT_SYMLINK)
		return symlinkat(op->link.text, directory, name);
	if (op->is_directory)
		return mkdirat(directory, name, is_hidden(directory) ? 0111 : 0755);
	return mknodat(directory, name, S_IFREG | (op->has_marked_place ? MARKED_PLACE : 0644), 0);
}

/* Whether DIRECTORY is one of a running sandbox's own, like its read-only root. */
static bool is_sealed(const struct builder *builder, int directory)
{
	struct statfs filesystem;
	struct stat root;
	struct stat status;

	return builder->sandbox_namespace >= 0 && fstatfs(builder->root, &filesystem) == 0 &&
	       filesystem.f_type == TMPFS_MAGIC && filesystem.f_flags & ST_RDONLY &&
	       fstat(builder->root, &root) == 0 && fstat(directory, &status) == 0 &&
	       root.st_dev == status.st_dev;
}

/* Those who are in it already would not see a graft. */
static int make_behind_seal(int directory, const char *name, const struct mount_op *op)
{
	struct mount_attr attributes = {.attr_clr = MOUNT_ATTR_RDONLY};
	AUTO_CLOSE int view =
		open_tree(directory, "", OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_EMPTY_PATH);

	if (view < 0 || mount_setattr(view, "", AT_EMPTY_PATH, &attributes, sizeof(attributes)) < 0)
		return -1;
	return make_entry(view, name, op);
}

/* Makes NAME in the current parent. Returns 1 if it was there already. */
static int make_in_parent(struct builder *builder, const char *name, const struct mount_op *op)
{
	if (make_entry(builder->parent, name, op) == 0)
		return 0;
	if (errno == EEXIST)
		return 1;
	if (errno == EROFS && is_sealed(builder, builder->parent))
		return make_behind_seal(builder->parent, name, op);
	if ((errno != EROFS && errno != EACCES && !error_is_full_disk(errno)) ||
	    builder->sandbox_namespace >= 0 ||
	    graft_directory(builder, builder->parent_path, &builder->parent) < 0)
		return -1;
	if (text_equal(builder->parent_path, "/"))
		fd_replace(&builder->root, fcntl(builder->parent, F_DUPFD_CLOEXEC, 0));
	return make_entry(builder->parent, name, op);
}

static int make_parents(struct builder *builder, const char *path)
{
	const struct mount_op directory = {.kind = MOUNT_DIRECTORY, .is_directory = true};
	text_list names = text_split(&builder->arena, path, "/");

	builder->parent_path = "/";
	fd_replace(&builder->parent, open_directory(builder->root, "/"));
	LIST_EACH(name, names) {
		if (builder->parent < 0 || make_in_parent(builder, *name, &directory) < 0)
			return -1;
		builder->parent_path = path_join(&builder->arena, builder->parent_path, *name);
		fd_replace(&builder->parent, open_directory(builder->parent, *name));
	}
	return builder->parent < 0 ? -1 : 0;
}

static int enter_parent(struct builder *builder, const struct mount_op *op)
{
	const char *path = path_parent(&builder->arena, op->target);

	if (text_equal(builder->parent_path, path))
		return 0;
	builder->parent_path = path;
	fd_replace(&builder->parent, open_directory(builder->root, path));
	if (builder->parent >= 0)
		return 0;
	return errno == ENOENT ? make_parents(builder, path) : -1;
}

static int refuse_link(const struct mount_op *op, struct error *err)
{
	error_set(err, ELOOP, "cannot mount at %s: a symbolic link is in the way", op->target);
	return error_remedy(err, "remove the link, or name the place that it leads to");
}

static int check_existing_link(const struct place *place, const struct mount_op *op,
			       struct error *err)
{
	char existing[PATH_MAX] = "";

	if (op->rank == RANK_DEFAULT ||
	    (readlinkat(place->directory, place->name, existing, sizeof(existing) - 1) > 0 &&
	     text_equal(existing, op->link.text)))
		return 0;
	error_set(err, EEXIST, "cannot make the link %s: something else is there", op->target);
	return error_remedy(err, "remove that, or %s",
			    op->rank == RANK_ASKED
				    ? "choose another name for the link"
				    : "name the path without going through the link");
}

/* The mode is for those who are in it already, and the mount for root, whom no mode stops. */
static int close_parent(struct builder *builder)
{
	if (fchmodat(builder->parent, ".", CLOSED_PLACE, 0) < 0)
		return errno == EROFS ? 0 : -1;

	AUTO_CLOSE int copy = filesystem_clone(builder->parent, "");

	if (copy < 0 || filesystem_make_read_only(copy, 0) < 0 ||
	    filesystem_attach(copy, builder->parent) < 0)
		return -1;
	fd_replace(&builder->parent, fd_take(&copy));
	return 0;
}

/* One that is not the command's own is the top of a rescue's place, and sticky already. */
static int mark_parent(struct builder *builder)
{
	struct stat status;

	if (is_sealed(builder, builder->parent))
		return close_parent(builder);
	if (fstat(builder->parent, &status) < 0)
		return -1;
	return fchmodat(builder->parent, ".", status.st_mode | S_ISVTX, 0) < 0 && errno != EPERM
		       ? -1
		       : 0;
}

int target_prepare(struct builder *builder, const struct mount_op *op, struct place *place,
		   struct error *err)
{
	const char *name = path_name(op->target);
	int existed = enter_parent(builder, op) < 0 ? -1 : make_in_parent(builder, name, op);

	if (existed >= 0 && op->marks_parent && mark_parent(builder) < 0)
		existed = -1;
	*place = (struct place){.directory = builder->parent, .name = name};
	if (existed < 0 && errno == ELOOP)
		return refuse_link(op, err);
	if (existed >= 0)
		return existed && op->kind == MOUNT_SYMLINK ? check_existing_link(place, op, err)
							    : 0;
	error_errno(err, "cannot make %s inside", op->target);
	if (builder->sandbox_namespace >= 0 && (err->code == EROFS || err->code == EACCES))
		return error_remedy(
			err,
			"start a sandbox with that option: only then can a name be added there");
	return -err->code;
}

int target_refuse_deleted(const struct mount_op *op, struct error *err)
{
	error_set(err, ENOENT, "%s was deleted or replaced on the host after it was shared",
		  op->target);
	error_classify(err, ERROR_HOST_CHANGED);
	return error_remedy(err, "start another sandbox");
}

static int explain_refusal(const struct place *place, const struct mount_op *op, struct error *err)
{
	struct stat status;

	error_errno(err, "cannot mount at %s", op->target);
	if (err->code == ENOENT)
		error_classify(err, ERROR_HOST_CHANGED);
	if (err->code == ENOSPC)
		return error_remedy(err, "use fewer rules, or raise the fs.mount-max sysctl");
	if (fstatat(place->directory, place->name, &status, AT_SYMLINK_NOFOLLOW) < 0)
		return -err->code;
	if (err->code == ENOENT && status.st_nlink == 0)
		return target_refuse_deleted(op, err);
	if ((bool)S_ISDIR(status.st_mode) == op->is_directory)
		return -err->code;
	if (S_ISLNK(status.st_mode))
		return refuse_link(op, err);
	error_set(err, ENOTDIR, "cannot put a %s at %s, which is a %s",
		  op->is_directory ? "directory" : "file", op->target,
		  op->is_directory ? "file" : "directory");
	return error_remedy(err, "give the whole path that it should have inside");
}

static int replace_root(struct builder *builder, const struct mount_op *op, int tree,
			struct error *err)
{
	if (filesystem_attach(tree, builder->root) < 0)
		return error_errno(err, "cannot mount at /");
	fd_replace(&builder->root, fcntl(tree, F_DUPFD_CLOEXEC, 0));
	builder->parent_path = NULL;
	/* Landlock allows all that is beneath the root's inode, on the host too: keep it our own.
	 */
	if (builder->root < 0 ||
	    (op->kind == MOUNT_BIND && (op->read_only || text_equal(op->bind.source, "/")) &&
	     graft_directory(builder, "/", &builder->root) < 0))
		return error_errno(err, "cannot mount at /");
	return 0;
}

int target_attach(struct builder *builder, const struct mount_op *op, int tree, struct error *err)
{
	struct place place;

	if (text_equal(op->target, "/"))
		return replace_root(builder, op, tree, err);
	TRY(target_prepare(builder, op, &place, err));
	/* Without MOVE_MOUNT_T_SYMLINKS, a file covers a link instead of what it points to. */
	if (move_mount(tree, "", place.directory, place.name, MOVE_MOUNT_F_EMPTY_PATH) < 0)
		return explain_refusal(&place, op, err);
	return 0;
}
