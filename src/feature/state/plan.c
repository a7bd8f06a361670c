/*
 * --persist. A directory is a bind from the state. A file that is a mount point cannot be replaced
 * by rename, so the state lends the whole directory that holds it.
 */
#include <errno.h>
#include <sys/stat.h>

#include "feature/state/state.h"
#include "plan/tree.h"

struct persister {
	struct planner *planner;
	struct state_plan *state;
	const char *home;
	mount_list others; /* The ops of the other options, sorted. */
	text_list shown;   /* The state's directories that show inside, sorted, as paths there. */
};

static const char *inside(const struct persister *persister, const char *rest)
{
	return path_join(persister->planner->arena, persister->home, rest);
}

/* The directories that are yet to be made will be as closed as those that were found. */
static const struct host_path *source_of(const struct persister *persister, const char *rest,
					 mode_t mode)
{
	struct planner *planner = persister->planner;
	const struct host_path *state = &state_facts(planner->facts)->directory;
	const struct caller_facts *caller = &planner->facts->caller;
	struct host_path *source = arena_alloc(planner->arena, sizeof(*source));

	*source =
		(struct host_path){.path = path_join(planner->arena, persister->state->tree, rest),
				   .mode = mode,
				   .owner = caller->uid,
				   .group = caller->gid};
	LIST_EACH(link, state->links)
		LIST_ADD(planner->arena, source->links, *link);
	LIST_EACH(gate, state->gates)
		LIST_ADD(planner->arena, source->gates, *gate);
	for (const char *made = state->path; state->error && path_beneath(made, state->reached) &&
					     !text_equal(made, state->reached);
	     made = path_parent(planner->arena, made))
		LIST_ADD(planner->arena, source->gates,
			 (struct host_gate){.path = made, .owner = caller->uid});
	return source;
}

/* It is read-only, since nothing would be kept. */
static struct mount_op empty_stand_in(const char *target, bool is_directory, const char *origin)
{
	struct mount_op op = {.kind = is_directory ? MOUNT_TMPFS : MOUNT_FILE,
			      .rank = RANK_ASKED,
			      .target = target,
			      .origin = origin,
			      .read_only = true};

	if (is_directory) {
		op.tmpfs.mode = 0700;
	} else {
		op.file.bytes = "";
		op.file.mode = 0400;
	}
	return op;
}

static void add_bind(struct persister *persister, const char *rest, bool is_directory,
		     const char *origin)
{
	struct planner *planner = persister->planner;
	text_list *made = is_directory ? &persister->state->directories : &persister->state->files;

	LIST_ADD(planner->arena, *made, rest);
	if (text_search(&state_facts(planner->facts)->unmade, rest))
		planner_mount(planner,
			      empty_stand_in(inside(persister, rest), is_directory, origin));
	else
		planner_share(
			planner, source_of(persister, rest, is_directory ? S_IFDIR : S_IFREG),
			(struct mount_op){.target = inside(persister, rest), .origin = origin});
}

/* The share that PATH lies in, or NULL where the sandbox has a directory of its own. */
static const struct mount_op *share_at(const struct persister *persister, const char *path)
{
	const struct facts *facts = persister->planner->facts;
	const struct mount_op *holder = tree_holder(&persister->others, path);
	const struct mount_op *real = tree_at(&persister->others, facts->home.path);

	if (holder && holder->rank != RANK_ASKED && real && real->kind == MOUNT_BIND)
		holder = real;
	return holder && holder->kind == MOUNT_BIND &&
			       !text_equal(holder->bind.source, facts->identity.home.path)
		       ? holder
		       : NULL;
}

/* The directory that the state lends for a file, or NULL if a share is there. */
static const char *lent_for(const struct persister *persister, const char *rest)
{
	const char *parent = path_parent(persister->planner->arena, inside(persister, rest));
	const struct mount_op *there = tree_at(&persister->others, parent);

	return share_at(persister, parent) ||
			       (there && there->kind == MOUNT_TMPFS && there->rank == RANK_ASKED)
		       ? NULL
		       : parent;
}

/* Whether a directory of the state that lies higher shows PATH already. */
static bool shows_already(const struct persister *persister, const char *path)
{
	const char *parent = path_parent(persister->planner->arena, path);
	const struct mount_op *holder = tree_holder(&persister->others, path);

	return holder && !text_equal(path, holder->target) &&
	       path_is_under_any(&persister->shown, parent, holder->target);
}

static void give_way_to_state(struct planner *planner, const char *lent, const char *origin)
{
	const char *own = planner->facts->identity.home.path;

	if (!own)
		return;
	planner_warn(
		planner,
		arena_format(
			planner->arena,
			"%s: so that this file can be replaced, all of %s is the state's, and the identity's own files there are not shown",
			origin, lent));
}

static void lend(struct persister *persister, const char *lent, const char *origin)
{
	struct planner *planner = persister->planner;

	if (shows_already(persister, lent) ||
	    text_find(&persister->state->directories, path_beneath(lent, persister->home)))
		return;
	give_way_to_state(planner, lent, origin);
	add_bind(persister, path_beneath(lent, persister->home), true, origin);
	persister->state->lends = true;
}

/* Placeholders for REST, and for the directories between it and FROM. SERVES may be NULL. */
static void lease_path(struct planner *planner, const char *from, const char *rest,
		       bool is_directory, const char *origin, const char *serves)
{
	const text_list names = text_split(planner->arena, rest, "/");
	struct host_op op = {
		.kind = HOST_PLACEHOLDER, .path = from, .origin = origin, .serves = serves};

	LIST_EACH(name, names) {
		op.path = path_join(planner->arena, op.path, *name);
		op.text = is_directory || name + 1 < names.items + names.count ? NULL : "";
		LIST_ADD(planner->arena, planner->plan->host.ops, op);
	}
}

/* The host must not keep the mount point. */
static void lease_place(struct planner *planner, const struct mount_op *share,
			const struct host_path *host, bool is_directory, const char *origin)
{
	if (host->error == ENOENT && tree_writes_host(share) &&
	    text_equal(share->bind.source, share->target) &&
	    path_beneath(host->path, host->reached))
		lease_path(planner, host->reached, path_beneath(host->path, host->reached),
			   is_directory, origin, NULL);
}

static void persist(struct persister *persister, const struct persisted *path)
{
	const struct setting *setting = path->setting;
	struct planner *planner = persister->planner;
	const char *origin = policy_describe(planner->arena, setting);
	const char *target = inside(persister, path->rest);
	const struct mount_op *share = share_at(persister, target);
	const char *lent = path->is_directory ? NULL : lent_for(persister, path->rest);

	LIST_ADD(planner->arena, persister->state->kept, path->rest);
	if (lent) {
		lend(persister, lent, origin);
	} else if (shows_already(persister, target)) {
		LIST_ADD(planner->arena, persister->state->directories,
			 path->is_directory ? path->rest : "");
	} else {
		add_bind(persister, path->rest, path->is_directory, origin);
		planner_place(planner, facts_place(planner->facts, planner->policy, setting));
		lease_place(planner, share, facts_path(planner->facts, planner->policy, setting),
			    path->is_directory, origin);
		if (!path->is_directory)
			planner_warn(
				planner,
				arena_format(
					planner->arena,
					"%s: another option gives this file's directory, so it can be written, but not replaced by rename",
					origin));
	}
}

/* Puts at LINK what its option shares, read-only, where it leads. Returns whether there was any. */
static bool share_at_link(struct persister *persister, const struct mount_op *link)
{
	struct arena *arena = persister->planner->arena;
	const char *end = tree_resolve(arena, &persister->others, link->target, RANK_CROSSED);
	bool is_shared = false;

	LIST_EACH(op, persister->others) {
		const char *rest = end ? path_beneath(op->target, end) : NULL;

		if (!rest || op->kind != MOUNT_BIND || !op->read_only ||
		    !text_equal(op->origin, link->origin))
			continue;

		struct mount_op share = *op;

		share.target = path_join(arena, link->target, rest);
		planner_mount(persister->planner, share);
		is_shared = true;
	}
	return is_shared;
}

/*
 * A link on the way to a share is made again inside. In a state it would outlast the run, clash
 * with what is there at the next, and could be replaced, though what it leads to is read-only.
 */
static void replace_links(struct persister *persister, const struct persisted *path)
{
	struct planner *planner = persister->planner;
	const char *kept = facts_path(planner->facts, planner->policy, path->setting)->path;
	mount_list *ops = &planner->plan->spec.mounts;

	for (size_t i = 0; path->is_directory && *path->rest && i < ops->count; i++) {
		const struct mount_op link = ops->items[i];
		const char *rest = path_beneath(link.target, kept);

		if (link.kind == MOUNT_SYMLINK && link.rank == RANK_CROSSED && rest && *rest &&
		    !share_at(persister, kept) && share_at_link(persister, &link))
			ops->items[i] =
				ops->items[--ops->count]; /* The last share takes its place. */
	}
}

/* Two shares at one place would be an error, and this one was not asked for by name. */
static void drop_identity_home(struct planner *planner)
{
	mount_list *ops = &planner->plan->spec.mounts;

	LIST_EACH(op, *ops)
		if (op->kind == MOUNT_BIND &&
		    text_equal(op->bind.source, planner->facts->identity.home.path))
			op->rank = RANK_DEFAULT;
}

int plan_state(struct planner *planner)
{
	const struct state_facts *facts = state_facts(planner->facts);
	struct arena *arena = planner->arena;

	if (facts->paths.count == 0)
		return 0;

	struct persister persister = {.planner = planner,
				      .state = state_plan_to_fill(planner->plan),
				      .home = path_clean(arena, planner->facts->caller.home),
				      .others = planner_sorted_mounts(planner)};

	LIST_EACH(path, facts->paths) {
		if (!path->rest) {
			error_set(planner->err, EINVAL, "%s: it is not in your home",
				  policy_describe(arena, path->setting));
			return error_remedy(
				planner->err,
				"to keep what is written elsewhere, use --rw-at DIR PATH");
		}

		const char *shown = path->is_directory ? inside(&persister, path->rest)
						       : lent_for(&persister, path->rest);

		if (shown)
			LIST_ADD(arena, persister.shown, shown);
	}
	text_sort(&persister.shown);
	if (text_search(&persister.shown, persister.home))
		drop_identity_home(planner);
	persister.state->tree = path_join(arena, facts->directory.path, facts->tree);
	persister.state->checkout = facts->checkout;
	if (facts->checkout)
		persister.state->profile = policy_get(planner->policy, OPTION_STATE)->text;
	if (facts->unmade.count == 0 || !facts->directory.error)
		LIST_ADD(arena, planner->plan->host.ops,
			 (struct host_op){.kind = HOST_STATE,
					  .path = facts->directory.path,
					  .origin = planner_origin(planner, OPTION_STATE)});
	LIST_EACH(path, facts->paths)
		persist(&persister, path);
	LIST_EACH(path, facts->paths)
		replace_links(&persister, path);
	if (facts->unmade.count > 0)
		persister.state->directories = persister.state->files = (text_list){0};
	return 0;
}

/* An empty file that a share has left in the state would later pass for the user's. */
static void lease_places(struct planner *planner, const char *tree)
{
	struct plan *plan = planner->plan;

	LIST_EACH(op, plan->spec.mounts) {
		const struct mount_op *holder = tree_holder_above(&plan->spec.mounts, op);

		if (!tree_writes_host(holder) || !path_beneath(holder->bind.source, tree) ||
		    (op->kind != MOUNT_BIND && op->kind != MOUNT_FILE && op->kind != MOUNT_TMPFS))
			continue;
		lease_path(planner, holder->bind.source, path_beneath(op->target, holder->target),
			   op->is_directory, op->origin, op->target);
	}
}

/* Without room for a name in the state, init makes it in a read-only copy of its directory. */
int plan_state_places(struct planner *planner)
{
	struct plan *plan = planner->plan;
	const char *tree = state_plan_to_fill(plan)->tree;
	size_t kept = 0;

	if (!tree)
		return 0;
	if (!state_plan_to_fill(plan)->lends && planner->facts->identity.method == IDS_CALLER)
		lease_places(planner, tree);
	LIST_EACH(op, plan->host.ops)
		if (op->kind != HOST_PLACEHOLDER || !path_beneath(op->path, tree) ||
		    !text_search(&planner->facts->without_placeholder, op->path))
			plan->host.ops.items[kept++] = *op;
	plan->host.ops.count = kept;
	return 0;
}
