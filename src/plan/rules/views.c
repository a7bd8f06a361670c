/* Gives a view to each read-only or scratch share in which something is hidden. */
#include "plan/planner.h"
#include "plan/tree.h"

static bool wants_mask(const struct mount_op *op)
{
	return op->rank == RANK_ASKED &&
	       (op->kind == MOUNT_HIDDEN || op->kind == MOUNT_PASSAGE ||
		(op->kind == MOUNT_READ_ONLY && op->cover.link && op->cover.hidden_rest));
}

/* The kernel's own file systems change too much to be seen through one. */
static bool is_kernels_own(const char *path)
{
	return path && (path_beneath(path, "/proc") || path_beneath(path, "/sys"));
}

static bool can_have_view(const struct planner *planner, const struct mount_op *share)
{
	if (!share || share->kind != MOUNT_BIND || share->bind.devices || !share->is_directory)
		return false;
	return share->bind.is_scratch ||
	       (share->read_only && !policy_get(planner->policy, OPTION_LIVE_SHARES));
}

static void give_view(struct planner *planner, struct mount_op *share)
{
	if (share->bind.has_view)
		return;
	share->bind.has_view = true;
	if (share->bind.is_scratch)
		return;
	LIST_EACH(point, planner->facts->mount_points) {
		const char *rest = path_beneath(*point, share->bind.source);

		if (rest)
			LIST_ADD(planner->arena, share->bind.mount_points,
				 path_join(planner->arena, share->target, rest));
	}
}

/* A deeper share is another file system than the view, and git's search for .git would stop there.
 */
static void let_git_cross(struct planner *planner, const struct mount_op *op)
{
	static const char name[] = "GIT_DISCOVERY_ACROSS_FILESYSTEM";

	if (op->kind != MOUNT_BIND || !op->is_directory)
		return;

	const struct mount_op *holder = tree_holder_above(&planner->plan->spec.mounts, op);

	if (tree_shows_the_same(op, holder) && holder->kind == MOUNT_BIND &&
	    holder->bind.has_view && !holder->bind.is_scratch &&
	    !plan_variable(planner->plan, name))
		planner_variable(planner, name, "1", holder->origin);
}

int plan_views(struct planner *planner)
{
	mount_list *ops = &planner->plan->spec.mounts;

	LIST_EACH(op, *ops) {
		const struct mount_op *share =
			wants_mask(op) && !is_kernels_own(op->cover.host_path)
				? tree_holder_above(ops, op)
				: NULL;

		/* If the host replaces a share, the one around it shows the new directory. */
		while (can_have_view(planner, share)) {
			const struct mount_op *outer = tree_holder_above(ops, share);

			op->cover.is_masked = true;
			give_view(planner, &ops->items[share - ops->items]);
			share = tree_shows_the_same(share, outer) ? outer : NULL;
		}
	}
	LIST_EACH(op, *ops)
		let_git_cross(planner, op);
	return 0;
}
