/* Mounts that lie on what is there already. */
#include <errno.h>
#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "base/fd.h"
#include "base/kernel.h"
#include "base/path.h"
#include "mount/builder.h"

enum {
	MANY_MOUNTS = 64
};

int cover_open_place(const struct builder *builder, const struct mount_op *op)
{
	return kernel_openat2(builder->root, op->target, O_PATH | O_NOFOLLOW | O_CLOEXEC,
			      RESOLVE_IN_ROOT | RESOLVE_NO_SYMLINKS);
}

/* What is closed to the builder of another UID's sandbox is closed to its command. */
bool cover_is_needless(const struct builder *builder, const struct mount_op *op)
{
	if (errno == EACCES)
		return builder->spec->checks_access;
	return mount_is_optional(op) && (errno == ENOENT || errno == ENOTDIR);
}

/* It is private, or what is mounted on it later would also appear on its original. */
static int read_only_copy(int directory, const char *name, unsigned int recursion)
{
	struct mount_attr attributes = {.attr_set = MOUNT_ATTR_RDONLY, .propagation = MS_PRIVATE};
	AUTO_CLOSE int tree = open_tree(directory, name,
					OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_EMPTY_PATH |
						AT_SYMLINK_NOFOLLOW | recursion);

	if (tree < 0 || mount_setattr(tree, "", AT_EMPTY_PATH | AT_RECURSIVE, &attributes,
				      sizeof(attributes)) < 0)
		return -1;
	return fd_take(&tree);
}

static int blank(struct builder *builder, bool is_directory)
{
	const char *name = blank_make(builder, is_directory);

	return name ? read_only_copy(builder->scaffold.fd, name, 0) : -1;
}

/* For a file that may not be executed dash says "not found"; for this script, 126 as others do. */
static int blank_program(struct builder *builder)
{
	const char *name = "blank-program";
	AUTO_CLOSE int file =
		openat(builder->scaffold.fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0111);

	if (file < 0 ? errno != EEXIST : fd_write_all(file, "#!/\n", 4) < 0)
		return -1;
	return read_only_copy(builder->scaffold.fd, name, 0);
}

static int hide(struct builder *builder, const struct mount_op *op, int place)
{
	struct stat status;

	if (fstat(place, &status) < 0 || builder_enter(builder->own_namespace) < 0)
		return -1;

	AUTO_CLOSE int tree = op->kind == MOUNT_BLOCKED_PROGRAM && !S_ISDIR(status.st_mode)
				      ? blank_program(builder)
				      : blank(builder, S_ISDIR(status.st_mode));

	return tree < 0 || builder_enter(builder->sandbox_namespace) < 0
		       ? -1
		       : filesystem_attach(tree, place);
}

/* To copy any part of a mount, the kernel looks at every mount on it: that would be quadratic. */
int cover_keep_original(struct builder *builder, const struct mount_op *op, int tree,
			struct error *err)
{
	const mount_list *ops = &builder->spec->mounts;

	if (op->read_only || ops->items + ops->count - op <= MANY_MOUNTS ||
	    !path_beneath(op[MANY_MOUNTS].target, op->target))
		return 0;

	const char *name = scaffold_next_name(&builder->scaffold);
	AUTO_CLOSE int copy = filesystem_clone(tree, "");

	if (copy < 0 || mkdirat(builder->scaffold.fd, name, 0) < 0 ||
	    move_mount(copy, "", builder->scaffold.fd, name, MOVE_MOUNT_F_EMPTY_PATH) < 0)
		return error_errno(err, "cannot share %s", op->bind.source);
	LIST_ADD(&builder->arena, builder->originals,
		 (struct original){.share = op, .tree = fd_take(&copy)});
	return 0;
}

/* The same file as PLACE in the original of its share, or -1. */
static int open_twin(struct builder *builder, const struct mount_op *op, int place)
{
	for (; builder->originals.count > 0; builder->originals.count--) {
		struct original *original = &builder->originals.items[builder->originals.count - 1];
		const char *rest = path_beneath(op->target, original->share->target);
		struct stat left;
		struct stat right;

		if (!rest) {
			fd_close(&original->tree);
			continue;
		}

		AUTO_CLOSE int twin = kernel_openat2(
			original->tree, rest, O_PATH | O_NOFOLLOW | O_CLOEXEC, RESOLVE_NO_SYMLINKS);

		return twin >= 0 && fstat(twin, &left) == 0 && fstat(place, &right) == 0 &&
				       left.st_dev == right.st_dev && left.st_ino == right.st_ino
			       ? fd_take(&twin)
			       : -1;
	}
	return -1;
}

int cover_with_copy(struct builder *builder, int directory, const char *name, int place)
{
	AUTO_CLOSE int tree = builder_enter(builder->own_namespace) < 0
				      ? -1
				      : read_only_copy(directory, name, AT_RECURSIVE);

	return tree < 0 || builder_enter(builder->sandbox_namespace) < 0
		       ? -1
		       : filesystem_attach(tree, place);
}

static int protect(struct builder *builder, const struct mount_op *op, int source, int place)
{
	if (op->keeps_place && stand_in_fits(place))
		return stand_in_lay(builder, place);
	if (op->keeps_place && mount_hides_contents(op))
		return hide(builder, op, place);

	AUTO_CLOSE int tree = read_only_copy(source, "", AT_RECURSIVE);

	return tree < 0 ? -1 : filesystem_attach(tree, place);
}

static int open_pins(struct builder *builder)
{
	if (builder->pins >= 0)
		return 0;

	const char *name = scaffold_next_name(&builder->scaffold);

	builder->pins = filesystem_create("tmpfs", (const char *[]){"mode", "0", NULL}, 0);
	if (builder->pins < 0 || mkdirat(builder->scaffold.fd, name, 0) < 0)
		return -1;
	return move_mount(builder->pins, "", builder->scaffold.fd, name, MOVE_MOUNT_F_EMPTY_PATH);
}

/*
 * A directory cannot be moved or deleted while something is mounted on it, through whichever mount.
 * So a copy of it is kept out of the way, under a blank. Mounting it on itself would do too, but
 * then no file could be renamed into it or out of it.
 */
static int pin(struct builder *builder, int place)
{
	const char *slot = scaffold_next_name(&builder->scaffold);
	struct stat status;

	/* The op beneath it will say what is in its way. */
	if (fstat(place, &status) == 0 && !S_ISDIR(status.st_mode))
		return 0;

	AUTO_CLOSE int copy = read_only_copy(place, "", 0);

	/* The host's mounts beneath it cannot be left out. */
	if (copy < 0 && errno == EINVAL)
		copy = read_only_copy(place, "", AT_RECURSIVE);
	if (copy < 0 || builder_enter(builder->own_namespace) < 0 || open_pins(builder) < 0 ||
	    mkdirat(builder->pins, slot, 0) < 0 ||
	    move_mount(copy, "", builder->pins, slot, MOVE_MOUNT_F_EMPTY_PATH) < 0)
		return -1;

	AUTO_CLOSE int lid = blank(builder, true);

	return lid < 0 || filesystem_attach(lid, copy) < 0
		       ? -1
		       : builder_enter(builder->sandbox_namespace);
}

int cover_lay(struct builder *builder, const struct mount_op *op, int place, struct error *err)
{
	AUTO_CLOSE int twin = mount_hides(op) ? -1 : open_twin(builder, op, place);
	int source = twin < 0 ? place : twin;

	if ((mount_hides(op)	     ? hide(builder, op, place)
	     : op->kind == MOUNT_PIN ? pin(builder, source)
				     : protect(builder, op, source, place)) == 0)
		return 0;
	error_errno(err, "cannot cover %s", op->target);
	if (err->code == ENOENT)
		error_classify(err, ERROR_HOST_CHANGED);
	if (err->code == ENOSPC)
		error_remedy(
			err,
			"name directories instead of the files in them, or raise the fs.mount-max sysctl");
	return -err->code;
}

int cover_fix_pins(struct builder *builder, struct error *err)
{
	static const struct mount_op op = {
		.kind = MOUNT_PIN, .target = "/.pins", .is_directory = true};

	if (builder->pins < 0)
		return 0;

	AUTO_CLOSE int tree = builder_enter(builder->own_namespace) < 0
				      ? -1
				      : read_only_copy(builder->pins, "", AT_RECURSIVE);

	if (tree < 0 || builder_enter(builder->sandbox_namespace) < 0)
		return error_errno(err, "cannot pin directories");
	fd_close(&builder->pins);
	return target_attach(builder, &op, tree, err);
}
