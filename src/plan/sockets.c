/*
 * Which of the host's sockets can be reached: those that are shared by name, and those beneath a
 * writable share. Landlock can only allow, and an allowance holds for everything beneath it.
 */
#include "base/kernel.h"
#include "plan/planner.h"
#include "plan/tree.h"

/* The sockets that --hide-sockets names lie beneath SHARE, or it lies among them. */
static bool holds_hidden(const mount_list *hidden, const struct mount_op *share)
{
	return tree_holder(hidden, share->bind.source) ||
	       tree_first_beneath(hidden, share->bind.source);
}

static bool must_refuse(const mount_list *hidden, const struct mount_op *op)
{
	return op->kind == MOUNT_BIND && op->is_directory &&
	       ((op->read_only && op->rank == RANK_ASKED) || holds_hidden(hidden, op));
}

static mount_list list_hidden(struct planner *planner)
{
	mount_list hidden = {0};

	POLICY_EACH(setting, planner->policy, OPTION_HIDE_SOCKETS)
		LIST_ADD(planner->arena, hidden,
			 (struct mount_op){
				 .target =
					 facts_path(planner->facts, planner->policy, setting)->path,
				 .origin = ORIGIN_DEFAULT});
	tree_sort(&hidden);
	return hidden;
}

static bool can_refuse(const struct planner *planner)
{
	const struct spec_landlock *landlock = &planner->plan->spec.landlock;

	return landlock->files && landlock->abi >= LANDLOCK_ABI_SOCKETS;
}

static void own_up(struct planner *planner, const char *origin)
{
	struct plan *plan = planner->plan;
	const bool is_asked = policy_get(planner->policy, OPTION_HIDE_SOCKETS);
	const char *text =
		arena_format(planner->arena, "%s: %s, the host's sockets there can be reached",
			     is_asked ? planner_origin(planner, OPTION_HIDE_SOCKETS) : origin,
			     plan->may_mount ? "with --nest" : "without Landlock 9 (Linux 7.1)");

	if (is_asked && plan->may_mount)
		planner_warn(planner, text);
	else
		LIST_ADD(planner->arena, plan->notes, text);
}

int plan_sockets(struct planner *planner)
{
	struct plan *plan = planner->plan;
	mount_list *ops = &plan->spec.mounts;
	const mount_list hidden = list_hidden(planner);
	const char *origin = NULL;

	LIST_EACH(op, *ops) {
		op->allows_sockets |= op->kind == MOUNT_LISTENER || op->kind == MOUNT_IMPORT;
		if (!must_refuse(&hidden, op))
			continue;
		origin = origin ? origin : op->origin;
		for (const struct mount_op *above = op; above;
		     above = tree_holder_above(ops, above))
			ops->items[above - ops->items].allows_sockets = false;
	}
	plan->spec.landlock.sockets = can_refuse(planner);
	if (!plan->spec.landlock.sockets && origin)
		own_up(planner, origin);
	return 0;
}

/* Landlock's rules cannot be added to, so the place for a socket that is granted later has one. */
int plan_granted_sockets(struct planner *planner)
{
	mount_list *ops = &planner->plan->spec.mounts;
	const struct mount_op *devices = tree_at(ops, "/dev");

	if (!can_refuse(planner) || !devices || devices->rank != RANK_DEFAULT)
		return 0;
	planner_mount(planner, (struct mount_op){.kind = MOUNT_DIRECTORY,
						 .target = GRANTED_SOCKETS,
						 .allows_sockets = true});
	tree_sort(ops);
	return 0;
}

bool plan_reaches_socket(const struct plan *plan, const char *path)
{
	const mount_list *ops = &plan->spec.mounts;
	const struct mount_op *holder = tree_holder(ops, path);

	/* A socket that is seen through an overlay refuses connections. */
	if (holder && holder->kind == MOUNT_BIND &&
	    (holder->bind.has_view || holder->bind.is_scratch))
		return false;
	while (holder && !holder->allows_sockets)
		holder = tree_holder_above(ops, holder);
	return holder || !plan->spec.landlock.sockets;
}
