/*
 * Shows a read-only share so that its hidden names have no window. That takes an overlay. Where the
 * kernel refuses one, as it does above another mount, the directory is grafted instead, and those
 * in it that lead to hidden names are tried in turn.
 */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/kernel.h"
#include "base/text.h"
#include "mount/builder.h"

static int open_in(int directory, const char *path)
{
	return kernel_openat2(directory, path, O_PATH | O_NOFOLLOW | O_CLOEXEC,
			      RESOLVE_IN_ROOT | RESOLVE_NO_SYMLINKS);
}

int view_overlay(struct builder *builder, const struct mount_op *op, const char *top, int place)
{
	struct mount_attr attributes = {.attr_set = MOUNT_ATTR_RDONLY, .propagation = MS_PRIVATE};
	AUTO_CLOSE int share = filesystem_clone(place, "");

	if (share < 0 ||
	    mount_setattr(share, "", AT_EMPTY_PATH | AT_RECURSIVE, &attributes,
			  sizeof(attributes)) < 0 ||
	    builder_enter(builder->own_namespace) < 0)
		return -1;

	AUTO_CLOSE int overlay = overlay_create(builder, op, top, share, -1);

	if (builder_enter(builder->sandbox_namespace) < 0 || overlay < 0)
		return -1;
	return filesystem_attach(overlay, place);
}

static bool may_overlay(const struct mount_op *op, const char *top)
{
	LIST_EACH(point, op->bind.mount_points)
		if (path_beneath(*point, top) && !text_equal(*point, top))
			return false;
	return true;
}

static void add_ways_on(struct builder *builder, const char *top, text_list *pending)
{
	BUILDER_EACH_BENEATH(op, builder, top) {
		const char *end = strchr(path_beneath(op->target, top), '/');
		const char *last = pending->items[pending->count - 1];

		if (end && mount_is_cover(op) && op->cover.is_masked &&
		    (last == top || !path_beneath(op->target, last)))
			LIST_ADD(&builder->arena, *pending,
				 arena_copy(&builder->arena, op->target,
					    (size_t)(end - op->target)));
	}
}

/* A directory that cannot be listed cannot be grafted. The keeper still watches its covers. */
static int screen(struct builder *builder, const struct mount_op *op, const char *top,
		  text_list *pending)
{
	AUTO_CLOSE int place = open_in(builder->root, top);
	const bool is_grafted = text_equal(top, "/");
	struct stat status;

	if (place < 0 || fstat(place, &status) < 0)
		return errno == ENOENT || errno == EACCES ? 0 : -1;
	if (!S_ISDIR(status.st_mode) ||
	    (!is_grafted && may_overlay(op, top) && view_overlay(builder, op, top, place) == 0))
		return 0;
	if (!is_grafted && graft_directory(builder, top, &place) < 0 && errno != EACCES)
		return -1;
	add_ways_on(builder, top, pending);
	return 0;
}

int view_lay(struct builder *builder, const struct mount_op *op, struct error *err)
{
	text_list pending = {0};

	if (!op->bind.has_view || op->bind.is_scratch)
		return 0;
	builder->parent_path = NULL;
	LIST_ADD(&builder->arena, pending, op->target);
	for (size_t i = 0; i < pending.count; i++)
		if (screen(builder, op, pending.items[i], &pending) < 0)
			return error_errno(err, "cannot hide what lies in %s", pending.items[i]);
	return 0;
}
