/*
 * --rescue. A private directory in which a person would save a file is put on the disk, so that a
 * save either fails or outlasts even a killed launcher. If there is no room on the disk, it is
 * read-only. To the other planners it is a MOUNT_TMPFS.
 */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/state_names.h"
#include "feature/state/rescue.h"
#include "feature/state/state.h"
#include "plan/tree.h"

/* The option that asks for a rescue or implies one, or NULL. */
static const struct setting *find_reason(const struct planner *planner)
{
	const struct policy *policy = planner->policy;
	const struct setting *arguments = policy_get(policy, OPTION_SHARE_ARGS);

	if (policy->turned_off[OPTION_RESCUE])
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
	const struct rescue_facts *facts = rescue_facts(planner->facts);
	struct plan *plan = planner->plan;

	if (!reason)
		return false;
	rescue_plan_to_fill(plan)->origin =
		arena_format(planner->arena, "%s%s",
			     option_id(reason->option) == OPTION_RESCUE ? "" : "--rescue, by ",
			     policy_describe(planner->arena, reason));
	if (!facts->is_given_up)
		rescue_plan_to_fill(plan)->directory = arena_format(
			planner->arena, "%s/" STATE_RESCUING "%s", facts->states.path, plan->id);
	return true;
}

static bool is_private(const struct mount_op *op)
{
	return op && op->kind == MOUNT_TMPFS && op->rank == RANK_DEFAULT && !op->read_only;
}

/* REST is the place's path in the rescue. */
static struct mount_op place_at(struct arena *arena, const struct plan *plan, const char *target,
				const char *rest)
{
	struct mount_op op = {.kind = MOUNT_BIND,
			      .rank = RANK_DEFAULT,
			      .target = target,
			      .origin = ORIGIN_DEFAULT,
			      .cause = CAUSE_DEFAULT,
			      .is_directory = true};

	if (rescue_plan(plan)->directory) {
		op.bind = (struct mount_bind){
			.source = path_join(arena, rescue_plan(plan)->directory, rest),
			.is_private = true,
			.is_opened_by_root = plan->ids.method == IDS_SPARE};
	} else {
		op.kind = MOUNT_TMPFS;
		op.read_only = true;
		op.tmpfs.mode = 0755;
	}
	return op;
}

static struct mount_op place_beside_share(struct arena *arena, const struct plan *plan,
					  const char *target)
{
	return place_at(arena, plan, target, arena_format(arena, STATE_ROOT_TREE "%s", target));
}

/* The highest directory above TARGET that HOLDER has, or else HOLDER itself. */
static const char *directory_around(struct arena *arena, const struct mount_op *holder,
				    const char *target)
{
	const char *slash = strchr(path_beneath(target, holder->target), '/');

	return slash ? arena_copy(arena, target, (size_t)(slash - target)) : holder->target;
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
	return op->cause == CAUSE_ARGUMENT ||
	       (!op->read_only && directory && path_beneath(directory, op->target));
}

/* The private directory in which someone would save beside OP, or NULL. */
static const char *directory_beside(struct planner *planner, const struct mount_op *op)
{
	const struct mount_op *holder = tree_holder_above(&planner->plan->spec.mounts, op);
	const bool is_socket = !op->is_directory && op->allows_sockets;

	if (op->kind != MOUNT_BIND || op->rank != RANK_ASKED || op->bind.devices || is_socket ||
	    !is_private(holder))
		return NULL;

	const char *rest = path_beneath(op->target, holder->target);

	/* The directories that are shared in the runtime directory are mostly those of services. */
	if (!is_work(planner, op) && (*rest == '.' || (op->is_directory && !is_temporary(holder))))
		return NULL;
	return directory_around(planner->arena, holder, op->target);
}

static text_list list_beside_shares(struct planner *planner)
{
	const mount_list *ops = &planner->plan->spec.mounts;
	text_list places = {0};

	/* A launch that joins often brings a file from there. Now, $TMPDIR can still be moved. */
	if (planner->plan->joins && rescue_plan_to_fill(planner->plan)->directory &&
	    policy_get(planner->policy, OPTION_SHARE_ARGS) && is_temporary(tree_at(ops, "/tmp")))
		LIST_ADD(planner->arena, places, "/tmp");
	LIST_EACH(op, *ops) {
		const char *place = directory_beside(planner, op);

		if (place)
			LIST_ADD(planner->arena, places, place);
	}
	text_sort(&places);
	return places;
}

static void put_places(struct planner *planner, const text_list *places)
{
	mount_list *ops = &planner->plan->spec.mounts;
	mount_list added = {0};

	LIST_EACH(place, *places) {
		const struct mount_op *there = tree_at(ops, *place);
		const struct mount_op op =
			place_beside_share(planner->arena, planner->plan, *place);

		if (there)
			ops->items[there - ops->items] = op;
		else if ((place == places->items || !text_equal(*place, place[-1])) &&
			 !text_search(places, tree_holder(ops, *place)->target))
			LIST_ADD(planner->arena, added, op);
	}
	LIST_EACH(op, added)
		LIST_ADD(planner->arena, *ops, *op);
	tree_sort(ops);
}

/* A read-only home would keep most programs from starting. No rescue would keep these anyway. */
static void let_settings_be_written(struct planner *planner, const char *home)
{
	static const char *const names[] = {".cache", ".config", ".local"};
	mount_list *ops = &planner->plan->spec.mounts;

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const char *path = path_join(planner->arena, home, names[i]);
		bool is_taken = tree_at(ops, path);

		LIST_EACH(op, *ops)
			is_taken |= path_beneath(op->target, path) && is_work(planner, op);
		if (!is_taken)
			planner_mount(planner, (struct mount_op){.kind = MOUNT_TMPFS,
								 .target = path,
								 .tmpfs.mode = 0700});
		tree_sort(ops);
	}
}

/* Ordinary temporary files are not worth a rescue. */
static void move_temporary_files(struct planner *planner, const text_list *places)
{
	const mount_list *ops = &planner->plan->spec.mounts;

	if (text_search(places, "/tmp") && is_temporary(tree_at(ops, "/var/tmp")) &&
	    !plan_variable(planner->plan, "TMPDIR"))
		planner_variable(planner, "TMPDIR", "/var/tmp",
				 rescue_plan_to_fill(planner->plan)->origin);
}

/* Whether HOLDER is a directory that a state lends, and PATH in it none that the state keeps. */
static bool is_lent(struct planner *planner, const struct mount_op *holder, const char *path)
{
	const struct state_plan *state = state_plan_to_fill(planner->plan);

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
		 (struct host_op){.kind = HOST_ACL,
				  .path = path,
				  .origin = rescue_plan(plan)->origin,
				  .failure_kind = ERROR_RESCUE});
}

/* A shim opens them as the command's UID. What is yet to be made on the way will be closed too. */
static void let_shim_through(struct planner *planner)
{
	const struct host_path *states = &rescue_facts(planner->facts)->states;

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

static int keep_home_alone(struct planner *planner)
{
	const struct mount_op *home = find_home(planner);

	if (!home || home->kind != MOUNT_TMPFS || !begin(planner))
		return 0;

	const char *directory = rescue_plan(planner->plan)->directory;

	planner->kept_home =
		directory ? path_join(planner->arena, directory, STATE_OWN_TREE) : NULL;
	planner->closes_home = !directory;
	return 0;
}

int plan_rescue(struct planner *planner)
{
	struct plan *plan = planner->plan;
	mount_list *ops = &plan->spec.mounts;

	if (policy_get(planner->policy, OPTION_DISK) && find_reason(planner)) {
		error_set(planner->err, ENOTSUP,
			  "--disk cannot limit the files that %s keeps on the host",
			  policy_describe(planner->arena, find_reason(planner)));
		return error_remedy(planner->err, "add --no-rescue");
	}
	if (plan->engine == ENGINE_LANDLOCK)
		return keep_home_alone(planner);
	if (!begin(planner))
		return 0;

	const struct mount_op *found = find_home(planner);
	const char *home = is_private(found) ? found->target : NULL;

	if (home)
		ops->items[found - ops->items] =
			place_at(planner->arena, plan, home, STATE_OWN_TREE);

	const text_list places = list_beside_shares(planner);

	put_places(planner, &places);
	move_temporary_files(planner, &places);
	if (home && !rescue_plan(plan)->directory)
		let_settings_be_written(planner, home);
	mark_places(planner);
	if (rescue_plan(plan)->directory && plan_uses_shim(plan))
		let_shim_through(planner);
	return 0;
}

/* A shim hands back only the places that it has started with. */
void rescue_beside_grant(const struct plan *running, struct plan_grant *grant, struct plan *wider)
{
	struct arena *arena = &wider->arena;
	struct mount_op *share = grant->ops.items;
	const struct rescue_plan *rescue = rescue_plan(running);
	const struct mount_op *holder = tree_holder(&running->spec.mounts, share->target);
	const char *room = running->joins && S_ISREG(grant->host->mode)
				   ? tree_room_beside(arena, &running->spec.mounts, share)
				   : NULL;

	if (!rescue->origin || (holder ? text_equal(holder->target, share->target) : !room))
		return;
	grant->make_place = rescue_make_places;
	if (mount_is_rescued(holder)) {
		const bool is_home = text_equal(
			holder->bind.source, path_join(arena, rescue->directory, STATE_OWN_TREE));

		/* In the home, a grant may as well be of settings, unless it is an argument. */
		share->marks_parent = !is_home || (running->joins &&
						   !text_equal(path_parent(arena, share->target),
							       holder->target));
		share->has_marked_place = true;
	} else if (!holder || is_private(holder)) {
		share->marks_parent = share->has_marked_place = true;
		if (rescue->directory && !plan_uses_shim(running))
			LIST_ADD(arena, grant->place,
				 place_beside_share(
					 arena, running,
					 holder ? directory_around(arena, holder, share->target)
						: room));
	}
}
