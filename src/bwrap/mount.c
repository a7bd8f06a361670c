/*
 * bubblewrap's mount ops. Links on the way to a target are followed, inside the new root; one at
 * the target itself never is. Nothing is done to get around a read-only directory.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/kernel.h"
#include "base/text.h"
#include "bwrap/init.h"
#include "mount/scaffold.h"

struct builder {
	const struct bwrap_plan *plan;
	struct scaffold scaffold;
	int root;
	int parent; /* The directory that the last target was in. */
	/* Its path, if the last op only made a new name there, and so cannot have changed it. */
	const char *parent_path;
};

/* Where an op goes: NAME in DIRECTORY, which belongs to the builder. */
struct place {
	int directory;
	const char *name;
	const char *directory_path;
};

/* A mount or rename anywhere on the machine makes the kernel give up on a "..". */
static int open_inside(const struct builder *builder, const char *path, int flags)
{
	int fd;

	do
		fd = kernel_openat2(builder->root, *path ? path : "/", O_PATH | O_CLOEXEC | flags,
				    RESOLVE_IN_ROOT);
	while (fd < 0 && errno == EAGAIN);
	return fd;
}

static int make_parents(const struct builder *builder, char *path, mode_t mode)
{
	AUTO_CLOSE int directory = open_inside(builder, "", 0);

	for (char *name = path; directory >= 0 && *(name += strspn(name, "/"));) {
		char *end = strchrnul(name, '/');
		const char kept = *end;

		*end = '\0';

		int next = open_inside(builder, path, O_DIRECTORY);

		if (next < 0 && errno == ENOENT && mkdirat(directory, name, mode) == 0)
			next = open_inside(builder, path, O_DIRECTORY);
		fd_replace(&directory, next);
		*end = kept;
		name = end;
	}
	return fd_take(&directory);
}

/* The place's name is "." if the target ends in no name of its own. */
static int find_place(struct builder *builder, const struct bwrap_op *op, struct place *place,
		      struct error *err)
{
	size_t length = strlen(op->target);

	while (length > 0 && op->target[length - 1] == '/')
		length--;

	char *parent = arena_format(&builder->scaffold.arena, "/%.*s", (int)length, op->target);
	char *slash = strrchr(parent, '/');

	place->name = slash + 1;
	if (!*place->name || text_equal(place->name, ".") || text_equal(place->name, ".."))
		place->name = ".";
	else
		*slash = '\0';
	if (!text_equal(parent, builder->parent_path))
		fd_replace(&builder->parent, open_inside(builder, parent, O_DIRECTORY));
	builder->parent_path = NULL;
	place->directory_path = parent;
	if (builder->parent < 0 && errno == ENOENT && op->kind != OP_CHMOD)
		builder->parent = make_parents(builder, parent, op->parent_mode);
	place->directory = builder->parent;
	return builder->parent < 0 ? error_errno(err, "cannot make the directory of %s", op->target)
				   : 0;
}

/* Opens what is at the place, which must not be a link. */
static int open_place(const struct place *place, const struct bwrap_op *op, int *fd,
		      struct stat *status, struct error *err)
{
	*fd = text_equal(place->name, ".")
		      ? fcntl(place->directory, F_DUPFD_CLOEXEC, 0)
		      : openat(place->directory, place->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (*fd < 0 || fstat(*fd, status) < 0)
		return error_errno(err, "cannot find %s", op->target);
	return S_ISLNK(status->st_mode)
		       ? error_set(err, ELOOP, "%s is a symbolic link, which is not followed",
				   op->target)
		       : 0;
}

/* Opens it as *FD only if it was there already. */
static int make_place(const struct place *place, const struct bwrap_op *op, mode_t mode, int *fd,
		      struct error *err)
{
	struct stat status = {0};

	if ((S_ISDIR(mode) ? mkdirat(place->directory, place->name, mode & ALLPERMS)
			   : mknodat(place->directory, place->name, mode, 0)) == 0)
		return 0;
	if (errno != EEXIST)
		return error_errno(err, "cannot make %s", op->target);
	TRY(open_place(place, op, fd, &status, err));
	if (S_ISDIR(status.st_mode) != S_ISDIR(mode))
		return error_set(err, ENOTDIR, "%s is %s directory", op->target,
				 S_ISDIR(mode) ? "not a" : "a");
	return 0;
}

static bool is_root(const struct builder *builder, int directory)
{
	struct statx both[2];

	return statx(builder->root, "", AT_EMPTY_PATH, STATX_INO | STATX_MNT_ID, &both[0]) == 0 &&
	       statx(directory, "", AT_EMPTY_PATH, STATX_INO | STATX_MNT_ID, &both[1]) == 0 &&
	       both[0].stx_mnt_id == both[1].stx_mnt_id && both[0].stx_ino == both[1].stx_ino;
}

/* Each is a file system of its own, with its own size. */
static int open_tmpfs(struct builder *builder, const struct bwrap_op *op, int *tree,
		      struct error *err)
{
	const char *label = builder->plan->file_label;
	const char *settings[7] = {"mode", arena_format(&builder->scaffold.arena, "%#o", op->mode)};
	const char **next = settings + 2;

	if (op->size) {
		*next++ = "size";
		*next++ = arena_format(&builder->scaffold.arena, "%zu", op->size);
	}
	if (label) {
		*next++ = "context";
		*next = label;
	}
	*tree = filesystem_create("tmpfs", settings, MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV);
	return *tree < 0 ? error_errno(err, "cannot make a tmpfs") : 0;
}

/* A short name in the scaffold for the host's PATH, or if that is NULL for a new directory. */
static const char *name_layer(struct builder *builder, const char *path, int *result)
{
	const char *name = scaffold_next_name(&builder->scaffold);

	if ((path ? symlinkat(path, builder->scaffold.fd, name)
		  : mkdirat(builder->scaffold.fd, name, 0755)) < 0)
		*result = -1;
	return name;
}

/* mount() takes a page of options, where fsconfig() takes 256 bytes. */
static int open_overlay(struct builder *builder, const struct bwrap_op *op, int *tree,
			struct error *err)
{
	struct arena *arena = &builder->scaffold.arena;
	int result = fchdir(builder->scaffold.fd);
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
	    (*tree = filesystem_clone(builder->scaffold.fd, place)) < 0)
		return error_errno(err, errno == ELOOP
						? "one of the overlay's directories lies in another"
						: "cannot make the overlay");
	return 0;
}

/* Mounts that the host makes later come in. */
static int open_bind(struct builder *builder, const struct bwrap_op *op, int *tree,
		     struct error *err)
{
	const struct mount_attr attributes = {.attr_set = MOUNT_ATTR_NOSUID |
							  (op->devices ? 0 : MOUNT_ATTR_NODEV) |
							  (op->read_only ? MOUNT_ATTR_RDONLY : 0)};

	return scaffold_share(&builder->scaffold, op->source, attributes, tree, err);
}

static int open_data(struct builder *builder, const struct bwrap_op *op, int *tree,
		     struct error *err)
{
	AUTO_CLOSE int file = scaffold_file(&builder->scaffold, op->mode);

	if (file < 0 || fd_copy(op->fd, file) < 0 || (*tree = filesystem_clone(file, "")) < 0 ||
	    (op->read_only && filesystem_make_read_only(*tree, 0) < 0))
		return error_errno(err, "cannot make %s", op->target);
	return 0;
}

static int open_special(struct builder *builder, const struct bwrap_op *op, int *tree,
			struct error *err)
{
	if (op->kind == OP_PROC)
		return filesystem_create_proc(tree, err);
	*tree = op->kind == OP_DEVPTS ? filesystem_create_devpts()
				      : filesystem_create("mqueue", NULL, 0);
	return *tree < 0 ? error_errno(err, "cannot make %s", op->target) : 0;
}

typedef int tree_opener(struct builder *builder, const struct bwrap_op *op, int *tree,
			struct error *err);

static int attach(struct builder *builder, const struct bwrap_op *op, tree_opener *open_tree_for,
		  struct error *err)
{
	AUTO_CLOSE int tree = -1;
	AUTO_CLOSE int target = -1;
	struct stat status;
	struct stat wanted;
	struct place place;

	TRY(open_tree_for(builder, op, &tree, err));
	if (fstat(tree, &status) < 0)
		return error_errno(err, "cannot mount at %s", op->target);
	if (op->kind == OP_BIND && op->has_fd &&
	    (fstat(op->fd, &wanted) < 0 || wanted.st_dev != status.st_dev ||
	     wanted.st_ino != status.st_ino))
		return error_set(err, ESTALE, "%s is no longer what the descriptor refers to",
				 op->source);
	TRY(find_place(builder, op, &place, err));
	TRY(make_place(&place, op, S_ISDIR(status.st_mode) ? S_IFDIR | 0755 : S_IFREG | 0444,
		       &target, err));
	if ((target < 0 ? move_mount(tree, "", place.directory, place.name, MOVE_MOUNT_F_EMPTY_PATH)
			: filesystem_attach(tree, target)) < 0)
		return error_errno(err, "cannot mount at %s", op->target);
	if (target < 0)
		builder->parent_path = place.directory_path;
	if (text_equal(place.name, ".") && is_root(builder, target))
		fd_replace(&builder->root, fd_take(&tree));
	return 0;
}

static int make_link(const struct place *place, const struct bwrap_op *op, struct error *err)
{
	char existing[PATH_MAX] = "";

	if (symlinkat(op->source, place->directory, place->name) == 0)
		return 0;
	if (errno != EEXIST)
		return error_errno(err, "cannot make the link %s", op->target);
	if (readlinkat(place->directory, place->name, existing, sizeof(existing) - 1) > 0 &&
	    text_equal(existing, op->source))
		return 0;
	return error_set(err, EEXIST, "something else is at %s", op->target);
}

static int make_copy(const struct place *place, const struct bwrap_op *op, struct error *err)
{
	AUTO_CLOSE int file =
		openat(place->directory, place->name,
		       O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_NOCTTY | O_CLOEXEC, op->mode);

	return file < 0 || fd_copy(op->fd, file) < 0
		       ? error_errno(err, "cannot write %s", op->target)
		       : 0;
}

static int change(const struct place *place, const struct bwrap_op *op, struct error *err)
{
	struct mount_attr sealed = {.attr_set = MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID |
						MOUNT_ATTR_NODEV};
	AUTO_CLOSE int target = -1;
	struct stat status;

	TRY(open_place(place, op, &target, &status, err));
	if (op->kind == OP_CHMOD)
		return chmod(fd_link(target).path, op->mode) < 0
			       ? error_errno(err, "cannot change the mode")
			       : 0;
	if (mount_setattr(target, "", AT_EMPTY_PATH, &sealed, sizeof(sealed)) == 0)
		return 0;
	return errno == EINVAL ? error_set(err, EINVAL, "nothing is mounted at %s", op->target)
			       : error_errno(err, "cannot make it read-only");
}

static int cover_if_writable(const struct place *place, const struct bwrap_op *op,
			     struct error *err)
{
	if (faccessat(place->directory, place->name, W_OK, 0) < 0)
		return 0;

	AUTO_CLOSE int tree = filesystem_clone(place->directory, place->name);

	if (tree < 0 || filesystem_make_read_only(tree, AT_RECURSIVE) < 0 ||
	    move_mount(tree, "", place->directory, place->name, MOVE_MOUNT_F_EMPTY_PATH) < 0)
		return error_errno(err, "cannot make %s read-only", op->target);
	return 0;
}

static int make_directory(const struct place *place, const struct bwrap_op *op, struct error *err)
{
	AUTO_CLOSE int made = -1;

	return make_place(place, op, S_IFDIR | op->mode, &made, err);
}

static int in_place(struct builder *builder, const struct bwrap_op *op,
		    int (*act)(const struct place *, const struct bwrap_op *, struct error *),
		    struct error *err)
{
	struct place place;

	TRY(find_place(builder, op, &place, err));
	return act(&place, op, err);
}

static int apply(struct builder *builder, const struct bwrap_op *op, struct error *err)
{
	switch (op->kind) {
	case OP_BIND:
		return attach(builder, op, open_bind, err);
	case OP_TMPFS:
		return attach(builder, op, open_tmpfs, err);
	case OP_DATA:
		return attach(builder, op, open_data, err);
	case OP_OVERLAY:
		return attach(builder, op, open_overlay, err);
	case OP_PROC:
	case OP_DEVPTS:
	case OP_MQUEUE:
		return attach(builder, op, open_special, err);
	case OP_DIRECTORY:
		return in_place(builder, op, make_directory, err);
	case OP_SYMLINK:
		return in_place(builder, op, make_link, err);
	case OP_COPY:
		return in_place(builder, op, make_copy, err);
	case OP_PROC_COVER:
		return in_place(builder, op, cover_if_writable, err);
	case OP_CHMOD:
	case OP_SEAL:
		break;
	}
	return in_place(builder, op, change, err);
}

static void free_builder(struct builder *builder)
{
	fd_close(&builder->parent);
	fd_close(&builder->root);
	scaffold_free(&builder->scaffold);
}

int bwrap_build_root(const struct bwrap_plan *plan, struct error *err)
{
	__attribute__((cleanup(free_builder))) struct builder builder = {
		.plan = plan, .scaffold = {.fd = -1}, .root = -1, .parent = -1};
	const char *const label[] = {"context", plan->file_label, NULL};

	TRY(scaffold_raise(&builder.scaffold, "/", MS_SLAVE, plan->file_label ? label : NULL, err));
	TRY(scaffold_make_root(&builder.scaffold, &builder.root, err));
	LIST_EACH(op, plan->ops)
		if (apply(&builder, op, err) < 0)
			return error_context(err, op->origin);
	return scaffold_pivot(&builder.scaffold, builder.root, err);
}
