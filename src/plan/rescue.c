/*
 * --rescue. A private directory in which a person would save a file is put on the disk, so that a
 * save either fails or outlasts even a killed launcher. To the other planners it is a MOUNT_TMPFS.
 */
#include <string.h>

#include "base/state_names.h"
#include "plan/planner.h"
#include "plan/tree.h"

/* The option that asks for a rescue or implies one, or NULL. */
static const struct setting *find_reason(const struct planner *planner)
{
	const struct policy *policy = planner->policy;
	const struct setting *arguments = policy_get(policy, OPTION_SHARE_ARGS);

	if (policy->turned_off[OPTION_RESCUE] || planner->facts->rescue.is_given_up)
		return NULL;
	if (policy_get(policy, OPTION_RESCUE))
		return policy_get(policy, OPTION_RESCUE);
	if (planner->plan->has_service[OPTION_WAYLAND])
		return policy_service(policy, OPTION_WAYLAND);
	if (planner->plan->has_service[OPTION_X11])
		return policy_service(policy, OPTION_X11);
	return arguments && arguments->number == ARGUMENTS_WRITE ? arguments : NULL;
}

static bool begin(struct planner *planner)
{
	const struct setting *reason = find_reason(planner);

	if (reason)
		planner->plan->host.rescue.origin = arena_format(
			planner->arena, "%s%s",
			option_id(reason->option) == OPTION_RESCUE ? "" : "--rescue, by ",
			policy_describe(planner->arena, reason));
	return reason;
}

static const char *tree_on_host(struct planner *planner, const char *name)
{
	struct plan *plan = planner->plan;

	plan->host.rescue.directory = arena_format(planner->arena, "%s/" STATE_RESCUING "%s",
						   planner->facts->rescue.states.path, plan->id);
	return path_join(planner->arena, plan->host.rescue.directory, name);
}

const char *planner_rescue_home(struct planner *planner)
{
	return begin(planner) ? tree_on_host(planner, STATE_OWN_TREE) : NULL;
}

static bool is_private(const struct mount_op *op)
{
	return op && op->kind == MOUNT_TMPFS && op->rank == RANK_DEFAULT && !op->read_only;
}

static struct mount_op on_disk(struct planner *planner, const char *target, const char *tree,
			       const char *rest)
{
	return (struct mount_op){
		.kind = MOUNT_BIND,
		.rank = RANK_DEFAULT,
		.target = target,
		.origin = ORIGIN_DEFAULT,
		.is_directory = true,
		.bind = {.source = path_join(planner->arena, tree_on_host(planner, tree), rest),
			 .is_private = true,
			 .is_opened_by_root = planner->plan->ids.method == IDS_SPARE}};
}

static const struct mount_op *find_home(const struct planner *planner)
{
	const mount_list *ops = &planner->plan->spec.mounts;
	const char *home =
		tree_resolve(planner->arena, ops,
			     path_clean(planner->arena, planner->facts->caller.home), RANK_ASKED);

	return home ? tree_at(ops, home) : NULL;
}

static bool is_temporary(const struct mount_op *op)
{
	return is_private(op) &&
	       (text_equal(op->target, "/tmp") || text_equal(op->target, "/var/tmp"));
}

/* Whether OP shares what the command works on: where it starts, or one of its arguments. */
static bool is_work(const struct planner *planner, const struct mount_op *op)
{
	const char *directory = planner->facts->caller.directory;

	if (op->kind != MOUNT_BIND || op->rank != RANK_ASKED)
		return false;
	LIST_EACH(argument, planner->plan->arguments)
		if (text_equal(argument->origin, op->origin))
			return true;
	return !op->read_only && directory && path_beneath(directory, op->target);
}

/* The highest directory above OP, if that shares files, which a private directory would hold. */
static const char *directory_beside(struct planner *planner, const struct mount_op *op)
{
	const struct mount_op *holder = tree_holder_above(&planner->plan->spec.mounts, op);
	const bool is_socket = !op->is_directory && op->allows_sockets;

	if (op->kind != MOUNT_BIND || op->rank != RANK_ASKED || op->bind.devices || is_socket ||
	    !is_private(holder))
		return NULL;

	const char *rest = path_beneath(op->target, holder->target);
	const char *slash = strchr(rest, '/');

	/* The runtime directory and /dev/shm themselves are for sockets and memory. */
	if (is_work(planner, op) ? !slash && !is_temporary(holder)
				 : *rest == '.' || !is_temporary(holder))
		return NULL;
	return slash ? arena_copy(planner->arena, op->target, (size_t)(slash - op->target))
		     : holder->target;
}

static text_list list_beside_shares(struct planner *planner)
{
	const mount_list *ops = &planner->plan->spec.mounts;
	text_list places = {0};

	/* A launch that joins may bring a file from anywhere. */
	if (planner->plan->joins && policy_get(planner->policy, OPTION_SHARE_ARGS) &&
	    is_temporary(tree_at(ops, "/tmp")))
		LIST_ADD(planner->arena, places, "/tmp");
	LIST_EACH(op, *ops) {
		const char *place = directory_beside(planner, op);

		if (place)
			LIST_ADD(planner->arena, places, place);
	}
	text_sort(&places);
	return places;
}

static void put_places_on_disk(struct planner *planner, const text_list *places)
{
	mount_list *ops = &planner->plan->spec.mounts;
	mount_list added = {0};

	LIST_EACH(place, *places) {
		const struct mount_op *there = tree_at(ops, *place);

		if ((place > places->items && text_equal(*place, place[-1])) ||
		    path_is_under_any(places, path_parent(planner->arena, *place), "/"))
			continue;

		const struct mount_op op = on_disk(planner, *place, STATE_ROOT_TREE, *place + 1);

		if (there)
			ops->items[there - ops->items] = op;
		else
			LIST_ADD(planner->arena, added, op);
	}
	LIST_EACH(op, added)
		LIST_ADD(planner->arena, *ops, *op);
	tree_sort(ops);
}

/* Ordinary temporary files are not worth a rescue. */
static void move_temporary_files(struct planner *planner)
{
	const mount_list *ops = &planner->plan->spec.mounts;

	if (mount_is_rescued(tree_at(ops, "/tmp")) && is_temporary(tree_at(ops, "/var/tmp")) &&
	    !plan_variable(planner->plan, "TMPDIR"))
		planner_variable(planner, "TMPDIR", "/var/tmp", planner->plan->host.rescue.origin);
}

/* Whether HOLDER is a directory that a state lends, and PATH in it none that the state keeps. */
static bool is_lent(struct planner *planner, const struct mount_op *holder, const char *path)
{
	const struct plan_state *state = &planner->plan->host.state;

	if (!state->lends || !tree_writes_host(holder) ||
	    !path_beneath(holder->bind.source, state->tree))
		return false;

	const char *source =
		path_join(planner->arena, holder->bind.source, path_beneath(path, holder->target));

	LIST_EACH(kept, state->kept)
		if (path_beneath(source, path_join(planner->arena, state->tree, *kept)))
			return false;
	return true;
}

/* An empty file that a mount lies on must not pass for one that the command has made. */
static void mark_places(struct planner *planner)
{
	mount_list *ops = &planner->plan->spec.mounts;

	LIST_EACH(op, *ops) {
		const struct mount_op *holder = tree_holder_above(ops, op);

		op->has_marked_place = !op->is_directory && (mount_is_rescued(holder) ||
							     is_lent(planner, holder, op->target));
		op->marks_parent =
			mount_is_rescued(holder) && is_work(planner, op) &&
			!text_equal(path_parent(planner->arena, op->target), holder->target);
	}
}

static void open_gate(struct planner *planner, const char *path)
{
	struct plan *plan = planner->plan;

	LIST_EACH(op, plan->host.ops)
		if (op->kind == HOST_ACL && text_equal(op->path, path))
			return;
	LIST_ADD(planner->arena, plan->host.ops,
		 (struct host_op){
			 .kind = HOST_ACL, .path = path, .origin = plan->host.rescue.origin});
}

/* A shim opens them as the command's UID. What is yet to be made on the way will be closed too. */
static void let_shim_through(struct planner *planner)
{
	const struct host_path *states = &planner->facts->rescue.states;

	LIST_EACH(gate, states->gates)
		if (gate->owner == planner->facts->caller.uid &&
		    path_beneath(states->path, gate->path))
			open_gate(planner, gate->path);
	for (const char *made = states->path;
	     states->error && path_beneath(made, states->reached) &&
	     !text_equal(made, states->reached);
	     made = path_parent(planner->arena, made))
		open_gate(planner, made);
}

int plan_rescue(struct planner *planner)
{
	struct plan *plan = planner->plan;
	mount_list *ops = &plan->spec.mounts;

	if (!begin(planner))
		return 0;

	const struct mount_op *home = find_home(planner);

	if (is_private(home))
		ops->items[home - ops->items] = on_disk(planner, home->target, STATE_OWN_TREE, "");

	const text_list places = list_beside_shares(planner);

	put_places_on_disk(planner, &places);
	move_temporary_files(planner);
	mark_places(planner);
	if (plan->host.rescue.directory && plan_uses_shim(plan))
		let_shim_through(planner);
	return 0;
}
