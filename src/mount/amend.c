/* Changes the tree of a sandbox that is running. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "mount/builder.h"

static int move_in(struct builder *builder, int namespace, struct error *err)
{
	builder->sandbox_namespace = namespace;
	if (unshare(CLONE_NEWNS) < 0 ||
	    (builder->own_namespace = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC)) < 0)
		return error_errno(err, "cannot make a mount namespace");
	TRY(builder_raise_scaffold(builder, "/proc", err));
	if (setns(namespace, CLONE_NEWNS) < 0 ||
	    (builder->root = open("/", O_PATH | O_CLOEXEC)) < 0)
		return error_errno(err, "cannot enter the sandbox's mount namespace");
	return 0;
}

/* Returns 1 if the cover was lost, and is back. */
static int restore(struct builder *builder, const struct mount_op *op, struct error *err)
{
	AUTO_CLOSE int place = cover_open_place(builder, op);
	struct statx status;

	if (place < 0 && (cover_is_needless(builder, op) ||
			  (op->kind != MOUNT_READ_ONLY && (errno == ENOENT || errno == ENOTDIR))))
		return 0;
	if (place < 0 && errno == ENOENT)
		return error_set(err, ENOENT, "%s was deleted on the host", op->target);
	if (place < 0 || statx(place, "", AT_EMPTY_PATH, 0, &status) < 0)
		return error_errno(err, "cannot cover %s again", op->target);
	if (status.stx_attributes & STATX_ATTR_MOUNT_ROOT)
		return 0;
	TRY(cover_lay(builder, op, place, err));
	return 1;
}

int mount_restore_covers(const struct plan *plan, int namespace, enum mount_repin repin,
			 struct error *err)
{
	AUTO_BUILDER struct builder builder = builder_new(plan);
	bool pins = repin == REPIN_ALWAYS;
	int result = 0;

	TRY(move_in(&builder, namespace, err));
	LIST_EACH(op, plan->mounts) {
		int restored =
			op->is_watched && op->kind != MOUNT_PIN ? restore(&builder, op, err) : 0;

		pins |= restored > 0 && repin == REPIN_AFTER_LOSS;
		if (restored < 0)
			result = error_context(err, op->origin);
		/* What is only absent may be back soon, and the rest must be covered meanwhile. */
		if (restored < 0 && restored != -ENOENT)
			return result;
	}
	LIST_EACH(op, plan->mounts)
		if (pins && op->kind == MOUNT_PIN && op->source)
			TRY(restore(&builder, op, err));
	TRY(cover_fix_pins(&builder, err));
	return result;
}
