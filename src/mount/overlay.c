/*
 * The overlay of --scratch, of a stage and of a view. Above the share lies a mask, with a stand-in
 * for each hidden name and a whiteout for each that is absent. Nothing that the host does gets past
 * that. A stage has its baselines between the two.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "mount/builder.h"

struct masker {
	struct arena arena;
	int share, mask;
	const char *made;   /* The deepest directory of the last op's way. */
	const char *closed; /* The last whiteout or stand-in. */
};

/* For a PATH at which a look has just failed. */
static int whiteout(struct masker *masker, const char *path)
{
	if (error_may_pass(errno))
		return -1;
	masker->closed = path;
	return mknodat(masker->mask, path + 1, S_IFCHR, 0);
}

/* An overlay shows the mode of a directory's top layer. Paths start with a slash. */
static int mask_path(struct masker *masker, const struct mount_op *op, const char *whole)
{
	struct stat status;

	if (masker->closed && path_beneath(whole, masker->closed))
		return 0;
	for (const char *end = whole; (end = strchr(end + 1, '/'));) {
		const char *path = arena_copy(&masker->arena, whole, (size_t)(end - whole));

		if (path_beneath(masker->made, path))
			continue;
		if (fstatat(masker->share, path + 1, &status, AT_SYMLINK_NOFOLLOW) < 0)
			return whiteout(masker, path);
		if (!S_ISDIR(status.st_mode))
			return 0;
		if (mkdirat(masker->mask, path + 1, status.st_mode & ALLPERMS) < 0)
			return -1;
		masker->made = path;
	}
	if (fstatat(masker->share, whole + 1, &status, AT_SYMLINK_NOFOLLOW) < 0)
		return whiteout(masker, whole);
	masker->closed = whole;
	if (op->cover.link)
		return symlinkat(op->cover.link, masker->mask, whole + 1);
	return S_ISDIR(status.st_mode) ? mkdirat(masker->mask, whole + 1, 0)
				       : mknodat(masker->mask, whole + 1, S_IFREG, 0);
}

/* Without a place in the mask, one would be made in a stage, or a view would need a graft. */
static int make_place(struct masker *masker, const struct mount_op *op, const char *rest)
{
	struct stat status;

	if (fstatat(masker->share, rest, &status, AT_SYMLINK_NOFOLLOW) == 0)
		return 0;
	if (errno != ENOENT)
		return -1;
	for (const char *end = rest; (end = strchr(end + 1, '/'));) {
		const char *path = arena_copy(&masker->arena, rest, (size_t)(end - rest));

		status.st_mode = S_IFDIR | 0755;
		if (fstatat(masker->share, path, &status, AT_SYMLINK_NOFOLLOW) < 0 &&
		    errno != ENOENT)
			return -1;
		if (!S_ISDIR(status.st_mode))
			return 0;
		if (mkdirat(masker->mask, path, status.st_mode & ALLPERMS) < 0 && errno != EEXIST)
			return -1;
	}
	if (op->kind == MOUNT_SYMLINK)
		return symlinkat(op->link.text, masker->mask, rest);
	return op->is_directory ? mkdirat(masker->mask, rest, 0755)
				: mknodat(masker->mask, rest, S_IFREG | 0644, 0);
}

/* Where there can be no place, the op itself says what is in its way. */
static int make_places(const struct builder *builder, const struct mount_op *share, const char *top,
		       struct masker *masker)
{
	const char *covered = NULL;

	BUILDER_EACH_BENEATH(op, builder, top) {
		const char *rest = path_beneath(op->target, top);

		if ((covered && path_beneath(op->target, covered)) || op->kind == MOUNT_PIN ||
		    op->kind == MOUNT_BAN)
			continue;
		covered = op->target;

		const bool needs_place = mount_is_stage(share)
						 ? !mount_is_cover(op)
						 : op->kind == MOUNT_TMPFS && !strchr(rest, '/');

		if (needs_place && make_place(masker, op, rest) < 0 && error_may_pass(errno))
			return -1;
	}
	return 0;
}

static int make_mask(const struct builder *builder, const struct mount_op *owner, const char *top,
		     int share, const char *name)
{
	AUTO_CLOSE int mask = open(name, O_PATH | O_CLOEXEC);
	struct masker masker = {.share = share, .mask = mask, .made = "/"};
	int result = mask < 0 ? -1 : 0;

	BUILDER_EACH_BENEATH(op, builder, top)
		if (result == 0 && mount_is_cover(op) && op->cover.is_masked)
			result = mask_path(&masker, op, op->target + strlen(top));
	if (result == 0)
		result = make_places(builder, owner, top, &masker);
	arena_free(&masker.arena);
	return result;
}

static int attach(const char *name, int tree)
{
	if (mkdirat(AT_FDCWD, name, 0) < 0)
		return -1;
	return move_mount(tree, "", AT_FDCWD, name, MOVE_MOUNT_F_EMPTY_PATH);
}

static void set(struct builder *builder, text_list *settings, const char *name, const char *value)
{
	LIST_ADD(&builder->arena, *settings, name);
	LIST_ADD(&builder->arena, *settings, value);
}

/*
 * The host goes on changing what lies beneath a stage, which the kernel allows only without those
 * three features. Unless it is volatile, each unmount would sync the whole disk that it is on.
 */
static int add_upper(struct builder *builder, const char *name, bool is_on_disk, mode_t mode,
		     text_list *settings)
{
	const char *upper = path_join(&builder->arena, name, "upper");
	const char *work = path_join(&builder->arena, name, "work");

	set(builder, settings, "upperdir", upper);
	set(builder, settings, "workdir", work);
	if (!is_on_disk) {
		if (mkdirat(AT_FDCWD, name, 0700) < 0)
			return -1;
		if (mkdirat(AT_FDCWD, upper, mode) < 0)
			return -1;
		return mkdirat(AT_FDCWD, work, 0700);
	}
	set(builder, settings, "index", "off");
	set(builder, settings, "metacopy", "off");
	set(builder, settings, "xino", "off");
	set(builder, settings, "volatile", NULL);
	return 0;
}

/* The layers have relative names, since the scaffold has no other and a path could hold a colon. */
int overlay_create(struct builder *builder, const struct mount_op *op, const char *top, int share,
		   int layers)
{
	const char *mask = scaffold_next_name(&builder->scaffold);
	const char *lower = scaffold_next_name(&builder->scaffold);
	const char *own = scaffold_next_name(&builder->scaffold);
	const bool writes = op->bind.is_scratch;
	const bool has_mask = op->bind.has_view || layers >= 0;
	text_list settings = {0};
	struct statvfs flags;
	struct stat status;

	if (fstat(share, &status) < 0 || fstatvfs(share, &flags) < 0 ||
	    fchdir(builder->scaffold.fd) < 0 || attach(lower, share) < 0)
		return -1;
	if (has_mask && (mkdirat(AT_FDCWD, mask, status.st_mode & ALLPERMS) < 0 ||
			 make_mask(builder, op, top, share, mask) < 0))
		return -1;
	set(builder, &settings, "userxattr", NULL);
	set(builder, &settings, "lowerdir",
	    layers >= 0 ? arena_format(&builder->arena, "%s:%s/baseline:%s", mask, own, lower)
	    : has_mask	? arena_format(&builder->arena, "%s:%s", mask, lower)
			: lower);
	if (!writes)
		set(builder, &settings, "ro", NULL);
	else if ((layers >= 0 && attach(own, layers) < 0) ||
		 add_upper(builder, own, layers >= 0, status.st_mode & ALLPERMS, &settings) < 0)
		return -1;
	return filesystem_create_named(
		"overlay", writes ? "overlay" : VIEW_SOURCE, settings.items,
		MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV | (writes ? 0 : MOUNT_ATTR_RDONLY) |
			(!writes && flags.f_flag & ST_NOEXEC ? MOUNT_ATTR_NOEXEC : 0));
}

/* Each layer gets a short name, and mount() is used, since fsconfig() takes only 255 bytes. */
int overlay_create_image(struct builder *builder, const struct mount_op *op, int source, int layers)
{
	struct arena *arena = &builder->arena;
	const char *all = scaffold_next_name(&builder->scaffold);
	const char *own = scaffold_next_name(&builder->scaffold);
	const char *place = scaffold_next_name(&builder->scaffold);
	const char *top = op->bind.is_scratch ? scaffold_next_name(&builder->scaffold)
					      : path_join(arena, own, op->bind.own_layer);
	const char *options = "userxattr";
	text_list settings = {0};
	text_list lowers = {0};

	if (fchdir(builder->scaffold.fd) < 0 || attach(all, source) < 0 || mkdir(place, 0) < 0 ||
	    attach(own, layers) < 0 ||
	    add_upper(builder, top, !op->bind.is_scratch, 0755, &settings) < 0)
		return -1;
	LIST_EACH(lower, op->bind.lowers) {
		LIST_ADD(arena, lowers, scaffold_next_name(&builder->scaffold));
		if (symlink(path_join(arena, all, *lower), lowers.items[lowers.count - 1]) < 0)
			return -1;
	}
	LIST_ADD(arena, lowers, path_join(arena, own, "base"));
	set(builder, &settings, "lowerdir", text_join(arena, &lowers, ":"));
	for (size_t i = 0; i < settings.count; i += 2)
		options = arena_format(arena, settings.items[i + 1] ? "%s,%s=%s" : "%s,%s", options,
				       settings.items[i], settings.items[i + 1]);
	return mount("overlay", place, "overlay", MS_NOSUID | MS_NODEV, options) < 0
		       ? -1
		       : filesystem_clone(AT_FDCWD, place);
}

int overlay_explain(const struct mount_op *op, struct error *err)
{
	error_errno(err, "cannot lay an overlay on %s", op->bind.source);
	if (err->code == ENODEV)
		return error_remedy(err, "this kernel has no overlayfs; as root: modprobe overlay");
	if (err->code == EINVAL && op->bind.layers)
		return error_remedy(
			err,
			"overlayfs refuses its file system, or that of %s; set %s to a directory on a local one, such as ext4, XFS or Btrfs",
			op->bind.layers, mount_is_stage(op) ? "XDG_DATA_HOME" : "XDG_CACHE_HOME");
	if (err->code != EINVAL)
		return -err->code;
	error_set(
		err, EINVAL,
		"cannot lay an overlay on %s: another file system is mounted beneath it, or its own cannot be a lower layer",
		op->bind.source);
	return error_remedy(err, "name a directory beneath which findmnt shows no mount");
}
