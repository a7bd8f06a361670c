/*
 * Where the guards stand. Each is planned as a read-only cover first, which makes the covers
 * beneath it needless, and stays one if no guard can be had.
 */
#include <string.h>
#include <sys/stat.h>

#include "base/beneath.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/git/git.h"
#include "feature/git/private/private.h"
#include "plan/grant.h"
#include "plan/tree.h"

static bool is_excepted(const struct facts *facts, const char *path)
{
	LIST_EACH(exception, facts->exceptions)
		if (exception->kind == COVER_PROTECT && path_beneath(path, exception->path))
			return true;
	return false;
}

/* Those that lie above the SHARE have lost to it. */
static size_t count_rules_on(const struct facts *facts, const char *path, const char *share)
{
	size_t count = 0;

	LIST_EACH(cover, facts->covers)
		count += cover->kind != COVER_PIN && path_beneath(path, cover->path) &&
			 path_beneath(cover->path, share);
	return count;
}

/* The bind that SHARE would be, if it showed just the host's PATH. */
static struct mount_op part_of(struct planner *planner, const struct mount_op *share,
			       const char *path)
{
	struct mount_op op = *share;

	op.target =
		path_join(planner->arena, share->target, path_beneath(path, share->bind.source));
	op.bind.source = path;
	op.bind.has_view = false;
	op.is_directory = true;
	op.marks_parent = false;
	return op;
}

/* Whether the command could write the host's PATH through SHARE, but for that many RULES. */
static bool is_written(struct planner *planner, const struct mount_op *share, const char *path,
		       size_t rules)
{
	return tree_writes_host(share) && path_beneath(path, share->bind.source) &&
	       tree_holder(&planner->plan->spec.mounts, part_of(planner, share, path).target) ==
		       share &&
	       count_rules_on(planner->facts, path, share->bind.source) == rules;
}

static bool is_written_anywhere(struct planner *planner, const char *path)
{
	LIST_EACH(share, planner->plan->spec.mounts)
		if (is_written(planner, share, path, 0))
			return true;
	return false;
}

/* The list has these, and judges them more finely than their covers would. */
static bool is_left_to_list(const struct cover *cover)
{
	static const char *const names[] = {"config", "config.worktree", "commondir", "gitdir",
					    "hooks"};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (text_equal(path_name(cover->path), names[i]))
			return cover->cause == CAUSE_GIT_GUARD;
	return false;
}

static void add_beneath(struct arena *arena, text_list *list, const char *path, const char *top)
{
	const char *rest = path_beneath(path, top);

	if (rest && *rest)
		LIST_ADD(arena, *list, rest);
}

static struct git_guard describe(struct planner *planner, const char *source, bool is_work_tree)
{
	struct git_guard guard = {.source = source, .is_work_tree = is_work_tree};

	LIST_EACH(cover, planner->facts->covers)
		if (cover->kind != COVER_PIN && !is_left_to_list(cover))
			add_beneath(planner->arena, &guard.closed, cover->path, source);
	LIST_EACH(exception, planner->facts->exceptions)
		if (exception->kind == COVER_PROTECT)
			add_beneath(planner->arena, &guard.opened, exception->path, source);
	LIST_EACH(place, git_facts(planner->facts)->places) {
		const char *rest = path_beneath(place->directory, source);

		if (place->top ? !is_written_anywhere(planner, place->top) : rest && *rest)
			continue;
		if (place->top)
			LIST_ADD(planner->arena, guard.tops, place->top);
		if (rest) {
			LIST_ADD(planner->arena, guard.own, rest);
			LIST_ADD(planner->arena, guard.own_tops, place->top ? place->top : "");
		}
	}
	/* Whoever shares a git directory without any checkout means to have it written. */
	if (guard.own.count == 0) {
		LIST_ADD(planner->arena, guard.own, "");
		LIST_ADD(planner->arena, guard.own_tops, "");
	}
	return guard;
}

static bool is_behind_guard(const struct git_plan *git, const char *target)
{
	LIST_EACH(op, git->ops)
		if (path_beneath(target, op->target))
			return true;
	return false;
}

static void add_guards(struct planner *planner, const char *path, bool is_work_tree)
{
	struct git_plan *git = git_plan_to_fill(planner->plan);

	LIST_EACH(share, planner->plan->spec.mounts) {
		if (!is_written(planner, share, path, is_work_tree) ||
		    is_excepted(planner->facts, path))
			continue;

		struct mount_op op = part_of(planner, share, path);

		if (is_behind_guard(git, op.target))
			continue;
		op.origin = git->origin;
		op.cause = CAUSE_GIT_GUARD;
		op.rank = RANK_ASKED;
		op.bind.is_guard = true;
		LIST_ADD(planner->arena, git->ops, op);
		LIST_ADD(planner->arena, git->guards, describe(planner, path, is_work_tree));
		LIST_ADD(planner->arena, planner->covers,
			 (struct cover){.kind = COVER_PROTECT,
					.path = op.target,
					.origin = git->origin,
					.mode = S_IFDIR,
					.is_inside = true,
					.cause = CAUSE_GIT_GUARD});
	}
}

/* Some keep their worktrees in a bare repository, under names that mean nothing to git. */
static void share_inner_checkouts(struct planner *planner)
{
	const struct git_plan *git = git_plan(planner->plan);
	mount_list *ops = &planner->plan->spec.mounts;

	for (size_t i = 0; i < git->guards.count; i++) {
		const struct git_guard *guard = &git->guards.items[i];

		LIST_EACH(top, guard->tops) {
			const char *rest = path_beneath(*top, guard->source);
			const char *first =
				rest ? arena_copy(planner->arena, rest, strcspn(rest, "/")) : "";
			struct mount_op op = *first ? part_of(planner, &git->ops.items[i], *top)
						    : (struct mount_op){0};

			op.bind.is_guard = false;
			if (*first &&
			    list_find_directory(planner->arena, first).kind == GIT_UNKNOWN &&
			    list_find_file(planner->arena, first).kind == GIT_UNKNOWN &&
			    !tree_at(ops, op.target)) {
				LIST_ADD(planner->arena, *ops, op);
				tree_sort(ops);
			}
		}
	}
}

int plan_guard_covers(struct planner *planner)
{
	const struct git_facts *facts = git_facts(planner->facts);
	struct git_plan *git = git_plan_to_fill(planner->plan);
	text_list directories = {0};

	if (facts->needs_no_guard || facts->places.count == 0)
		return 0;
	git->origin = policy_describe(planner->arena,
				      policy_service(planner->policy, OPTION_PROTECT_GIT));
	git->is_served = !facts->lacks_fuse;
	LIST_EACH(place, facts->places)
		LIST_ADD(planner->arena, directories, place->directory);
	text_sort(&directories);
	LIST_EACH(directory, directories)
		add_guards(planner, *directory, false);
	directories = (text_list){0};
	LIST_EACH(guard, git->guards)
		LIST_ADD(planner->arena, directories, guard->source);
	share_inner_checkouts(planner);
	LIST_EACH(directory, facts->empty_modules)
		if (directories.count > 0)
			add_guards(planner, *directory, true);
	LIST_EACH(guard, git->guards)
		guard->guarded = directories;
	return 0;
}

/* The host can take a cover on a served file away, so the server holds that rule too. */
static void add_hidden(struct planner *planner, const char *target, struct git_guard *guard)
{
	LIST_EACH(op, planner->plan->spec.mounts)
		if (mount_hides(op) || op->kind == MOUNT_FILE) {
			add_beneath(planner->arena, &guard->hidden, op->target, target);
			add_beneath(planner->arena, &guard->closed, op->target, target);
		}
}

static const char *why_no_copy(const struct planner *planner, const struct git_guard *guard)
{
	if (guard->hidden.count > 0)
		return arena_format(planner->arena, "a copy would show the hidden %s",
				    text_quote(planner->arena, guard->hidden.items[0]));
	return git_facts(planner->facts)->why_no_copy;
}

static void warn_of_cover(struct planner *planner, const struct git_guard *guard, const char *why)
{
	if (!guard->is_work_tree)
		planner_warn(planner,
			     arena_format(planner->arena,
					  "%s: %s is read-only, since FUSE cannot be had and %s",
					  git_plan(planner->plan)->origin,
					  text_quote(planner->arena, guard->source), why));
}

static bool has_mount_beneath(const mount_list *ops, const struct mount_op *op)
{
	return op + 1 < ops->items + ops->count && path_beneath(op[1].target, op->target);
}

/* See served/passing.c. The server gets each read-only, so only its answers differ from a cover's.
 */
static void serve_tracked_directories(struct planner *planner)
{
	struct git_plan *git = git_plan_to_fill(planner->plan);
	mount_list *ops = &planner->plan->spec.mounts;

	LIST_EACH(op, *ops) {
		const struct mount_op *share = tree_holder_above(ops, op);

		if (op->kind != MOUNT_READ_ONLY || !op->is_directory || !op->cover.host_path ||
		    op->cover.hidden_rest || op->cause == CAUSE_GIT_GUARD ||
		    !tree_writes_host(share) || mount_is_guard(share) ||
		    has_mount_beneath(ops, op) ||
		    !tracked_is_beneath(planner->facts, op->cover.host_path))
			continue;

		struct git_guard guard = {.source = op->cover.host_path, .is_work_tree = true};

		LIST_ADD(planner->arena, guard.closed, "");
		LIST_ADD(planner->arena, git->guards, guard);
		op->kind = MOUNT_BIND;
		op->bind = part_of(planner, share, guard.source).bind;
		op->bind.is_guard = true;
		op->bind.served_as = (unsigned int)git->guards.count;
		LIST_ADD(planner->arena, git->ops, *op);
	}
}

int plan_guards(struct planner *planner)
{
	struct git_plan *git = git_plan_to_fill(planner->plan);
	const struct git_plan wanted = *git;
	mount_list *ops = &planner->plan->spec.mounts;

	git->guards = (guard_list){0};
	git->ops = (mount_list){0};
	for (size_t i = 0; i < wanted.ops.count; i++) {
		struct git_guard guard = wanted.guards.items[i];
		struct mount_op op = wanted.ops.items[i];
		const struct mount_op *cover = tree_at(ops, op.target);

		if (!cover || cover->cause != CAUSE_GIT_GUARD || mount_hides(cover))
			continue;
		add_hidden(planner, op.target, &guard);
		if (!git->is_served && why_no_copy(planner, &guard)) {
			if (cover->kind == MOUNT_READ_ONLY)
				ops->items[cover - ops->items].cover.host_path = guard.source;
			warn_of_cover(planner, &guard, why_no_copy(planner, &guard));
			continue;
		}
		op.bind.served_as = git->is_served ? (unsigned int)git->guards.count + 1 : 0;
		ops->items[cover - ops->items] = op;
		LIST_ADD(planner->arena, git->guards, guard);
		LIST_ADD(planner->arena, git->ops, op);
	}
	planner->plan->spec.has_file_server = git->is_served && git->guards.count > 0;
	if (planner->plan->spec.has_file_server)
		serve_tracked_directories(planner);
	if (!git->is_served)
		private_plan(planner);
	if (git->origin)
		tracked_plan(planner, git->origin);
	return 0;
}

static struct mount_op as_cover(const struct mount_op *guard, bool is_share)
{
	struct mount_op op = *guard;

	op.read_only = true;
	op.upkeep = UPKEEP_COVER;
	op.bind.is_guard = false;
	op.bind.served_as = 0;
	if (!is_share) {
		op.kind = MOUNT_READ_ONLY;
		op.cover =
			(struct mount_cover){.host_path = guard->bind.source, .is_optional = true};
	}
	return op;
}

/* Guards are set up only at launch. Those that stand are carried over. */
void plan_granted_guards(const struct plan *running, struct plan_grant *grant, struct plan *wider)
{
	const struct git_plan *git = git_plan(wider);
	mount_list *ops = &wider->spec.mounts;

	LIST_EACH(guard, git->ops) {
		const bool is_share = text_equal(guard->target, grant->path);
		const struct mount_op cover = as_cover(guard, is_share);
		size_t kept = 0;

		if (!path_beneath(guard->target, grant->path) ||
		    mount_is_guard(tree_at(&running->spec.mounts, guard->target)))
			continue;
		if (is_share)
			grant->ops.items[0] = cover;
		LIST_EACH(op, *ops)
			if (text_equal(op->target, guard->target))
				ops->items[kept++] = cover;
			else if (!private_is_loan(op, guard->target))
				ops->items[kept++] = *op;
		ops->count = kept;
	}
}
