/* The command could move a cover away with a directory above it, so those are pinned. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "plan/planner.h"
#include "plan/tree.h"

static bool may_lapse(const struct mount_op *op)
{
	return mount_is_optional(op) || mount_is_copy(op) || mount_is_guard(op) ||
	       (mount_is_cover(op) && op->cover.needs_parent);
}

static void pin_above(struct planner *planner, const struct mount_op *op)
{
	const struct mount_op *nearest = tree_holder_above(&planner->plan->spec.mounts, op);

	for (const char *path = path_parent(planner->arena, op->target);
	     nearest && !text_equal(path, "/"); path = path_parent(planner->arena, path)) {
		const struct mount_op *holder = tree_holder(&planner->plan->spec.mounts, path);

		if (!holder || holder->read_only || mount_is_guard(holder) ||
		    text_equal(holder->target, path))
			continue;
		/* In a private directory a share may move, unless its keeper has to find it. */
		if (!tree_writes_host(holder) && !op->upkeep &&
		    (holder != nearest || op->kind == MOUNT_BIND || op->kind == MOUNT_LISTENER))
			continue;
		LIST_ADD(planner->arena, planner->pins,
			 (struct mount_op){
				 .kind = MOUNT_PIN,
				 .rank = op->rank,
				 .target = path,
				 .origin = op->origin,
				 .cause = op->cause,
				 .is_directory = true,
				 .cover = {.host_path =
						   tree_writes_host(holder)
							   ? tree_host_path(
								     planner->arena,
								     &planner->plan->spec.mounts,
								     path)
							   : NULL,
					   .is_optional = may_lapse(op) && holder == nearest}});
	}
}

static int check_nesting(struct planner *planner, const struct mount_op *op)
{
	if (!planner->plan->may_mount || !(mount_is_cover(op) || mount_is_guard(op)) ||
	    op->rank != RANK_ASKED ||
	    !tree_writes_host(tree_holder_above(&planner->plan->spec.mounts, op)) ||
	    policy_get(planner->policy, OPTION_ACCEPT_WEAK_COVERS))
		return 0;
	error_set(
		planner->err, EPERM,
		"%s: a command that may mount, as under --nest, can undo this rule for %s, which lies in a writable share",
		op->origin, op->target);
	return error_remedy(planner->err, "use --userns instead, or add --accept-weak-covers");
}

static void add_pins(struct planner *planner)
{
	struct plan *plan = planner->plan;
	mount_list pins = {0};

	tree_sort(&planner->pins);
	LIST_EACH(pin, planner->pins) {
		struct mount_op *last = pins.count ? &pins.items[pins.count - 1] : NULL;

		if (last && text_equal(last->target, pin->target))
			last->cover.is_optional &= pin->cover.is_optional;
		else if (!tree_at(&plan->spec.mounts, pin->target))
			LIST_ADD(planner->arena, pins, *pin);
	}
	LIST_EACH(pin, pins) {
		LIST_ADD(planner->arena, plan->spec.mounts, *pin);
		if (pin->cover.host_path)
			LIST_ADD(planner->arena, plan->host.ops,
				 (struct host_op){.kind = HOST_PLACEHOLDER,
						  .path = pin->cover.host_path,
						  .origin = pin->origin,
						  .serves = pin->target,
						  .is_there = true,
						  .is_optional = pin->cover.is_optional});
	}
	if (pins.count)
		tree_sort(&plan->spec.mounts);
}

int plan_pins(struct planner *planner)
{
	struct plan *plan = planner->plan;

	for (size_t i = 0, asked = planner->pins.count; i < asked; i++) {
		struct mount_op pin = planner->pins.items[i];

		pin_above(planner, &pin);
	}
	LIST_EACH(op, plan->spec.mounts) {
		if (mount_is_cover(op) && op->cover.is_absent)
			continue;
		TRY(check_nesting(planner, op));
		if (mount_is_cover(op) || mount_is_guard(op) ||
		    (op->upkeep == UPKEEP_FOLLOW && op->is_directory) ||
		    (op->rank == RANK_ASKED && op->kind != MOUNT_SYMLINK && !tree_writes_host(op)))
			pin_above(planner, op);
	}
	add_pins(planner);
	if (plan->host.ops.count)
		qsort(plan->host.ops.items, plan->host.ops.count, sizeof(struct host_op),
		      planner_compare_host_ops);
	return 0;
}
