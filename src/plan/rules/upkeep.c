/* Says of each mount in a share what to do when the host replaces what it lies on. */
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "plan/planner.h"
#include "plan/tree.h"

/* A mount on an overlay goes only when the overlay does. A view may have none, though. */
static bool can_lose_mounts(const struct mount_op *holder)
{
	return holder && mount_shown_path(holder) &&
	       (!mount_is_scratch(holder) || holder->upkeep == UPKEEP_OVERLAY);
}

static enum mount_upkeep upkeep_of(const struct mount_op *op, const struct mount_op *holder)
{
	if (!can_lose_mounts(holder))
		return tree_writes_host(op) && !op->is_directory && !op->bind.devices
			       ? UPKEEP_FOLLOW
			       : UPKEEP_NONE;
	if (op->kind == MOUNT_SYMLINK || op->kind == MOUNT_DIRECTORY ||
	    (op->rank != RANK_ASKED && holder->rank != RANK_ASKED && op->cause == CAUSE_DEFAULT))
		return UPKEEP_NONE;
	if (op->kind == MOUNT_BAN || mount_is_guard(op) ||
	    (mount_is_cover(op) && op->kind != MOUNT_PASSAGE))
		return UPKEEP_COVER;
	if (!tree_shows_the_same(op, holder) || mount_is_stage(op))
		return UPKEEP_CARRY;
	if (op->bind.is_scratch || op->bind.has_view)
		return UPKEEP_OVERLAY;
	if (op->read_only == holder->read_only)
		return UPKEEP_NONE;
	return op->read_only ? UPKEEP_COVER : UPKEEP_REOPEN;
}

/* The share that OP moves with, if the host renames that. */
static const struct mount_op *share_of(const mount_list *ops, const struct mount_op *op)
{
	const struct mount_op *share = tree_holder_above(ops, op);

	for (const struct mount_op *outer; share && (outer = tree_holder_above(ops, share));
	     share = outer)
		if (share->kind == MOUNT_BIND && (!tree_shows_the_same(share, outer) ||
						  (outer->read_only && tree_writes_host(share))))
			break;
	return share;
}

static void follow(struct planner *planner, struct mount_op *share, const char **last_followed)
{
	if (!share->upkeep)
		share->upkeep = UPKEEP_FOLLOW;
	if (tree_writes_host(share) && *last_followed != share->bind.source)
		LIST_ADD(planner->arena, planner->plan->host.ops,
			 (struct host_op){.kind = HOST_FOLLOW,
					  .path = share->bind.source,
					  .origin = share->origin,
					  .is_there = true});
	*last_followed = share->bind.source;
}

int plan_upkeep(struct planner *planner)
{
	mount_list *ops = &planner->plan->spec.mounts;
	const char *last_followed = NULL;

	LIST_EACH(op, *ops) {
		const struct mount_op *holder = tree_holder_above(ops, op);

		op->upkeep = upkeep_of(op, holder);
		if (!op->upkeep || op->upkeep == UPKEEP_FOLLOW)
			continue;
		if (!mount_is_cover(op) && !mount_is_guard(op) && op->kind != MOUNT_BAN)
			op->keeps_place = tree_writes_host(holder) && op->rank == RANK_ASKED &&
					  !mount_is_copy(op);
		follow(planner, &ops->items[share_of(ops, op) - ops->items], &last_followed);
	}
	return 0;
}

const char *plan_share_behind(const struct plan *plan, const struct mount_op *op)
{
	return share_of(&plan->spec.mounts, op)->bind.source;
}

void plan_placeholders(struct arena *arena, const struct plan *plan, const struct mount_op *op,
		       const char *share, host_op_list *placeholders)
{
	const char *rest = path_beneath(op->target, share_of(&plan->spec.mounts, op)->target);
	const text_list names = text_split(arena, rest, "/");
	struct host_op placeholder = {
		.kind = HOST_PLACEHOLDER, .path = share, .origin = op->origin};

	LIST_EACH(name, names) {
		const bool is_last = name == names.items + names.count - 1;

		placeholder.path = path_join(arena, placeholder.path, *name);
		if (is_last && mount_is_cover(op))
			placeholder.text = op->cover.placeholder;
		if (is_last && op->upkeep == UPKEEP_CARRY && !op->is_directory)
			placeholder.text = "";
		if (is_last || !mount_is_cover(op) || !op->cover.needs_parent)
			LIST_ADD(arena, *placeholders, placeholder);
	}
}
