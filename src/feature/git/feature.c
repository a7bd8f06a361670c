#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "base/search_path.h"
#include "base/text.h"
#include "feature/git/git.h"
#include "feature/git/private/private.h"
#include "feature/git/served/served.h"
#include "feature/list.h"
#include "plan/explainer.h"
#include "plan/tree.h"
#include "probe/probe.h"
#include "probe/resolve.h"

static void locate(const struct policy *policy, struct facts *facts)
{
	if (policy_get(policy, OPTION_REPOSITORY) || policy_service(policy, OPTION_PROTECT_GIT))
		probe_checkout(policy, facts);

	const struct git_facts *git = git_facts(facts);

	if (git->top || policy_get(policy, OPTION_RW))
		probe_group_checkout(facts);
	/* A worktree's git directory gets the checkout's rights. */
	if (git->elsewhere.path)
		search_path_distrust(git->elsewhere.path);
}

static int probe(const struct policy *policy, struct facts *facts, struct error *err)
{
	if (policy_service(policy, OPTION_PROTECT_GIT)) {
		probe_git(policy, facts);
		git_facts_to_fill(facts)->lacks_fuse = !probe_fuse();
	}
	return 0;
}

const char *git_common_directory(struct arena *arena, const struct git_facts *git)
{
	if (git->elsewhere.path)
		return git->elsewhere.path;
	return git->top ? resolve_path(arena, path_join(arena, git->top, ".git")).path : NULL;
}

static int prepare(const struct policy *policy, struct facts *facts, bool foresees,
		   struct error *err)
{
	struct git_facts *git = git_facts_to_fill(facts);
	const char *common = git_common_directory(&facts->arena, git);

	if (foresees || !policy_service(policy, OPTION_PROTECT_GIT))
		return 0;
	if (common)
		git_bring_in_left(&facts->arena, common, &git->news);
	for (size_t i = 0; i < git->own_count; i++)
		git_bring_in_left(&facts->arena, git->others.items[i], &git->news);
	return 0;
}

static bool give_way(struct launch *launch, const struct plan *plan, const struct error *failure)
{
	struct git_facts *git = git_facts_to_fill(&launch->facts);

	if (failure->kind == ERROR_FUSE && !git->lacks_fuse)
		return git->lacks_fuse = true;
	return private_give_way(launch, plan, failure);
}

static void follow_grant(struct launcher *launcher)
{
	const struct git_facts *git = git_facts(&launcher->launch->facts);
	AUTO_ARENA struct arena arena = {0};

	LIST_EACH(place, git->places) {
		const struct mount_op *op = tree_at(&launcher->plan->spec.mounts, place->directory);

		if (op && op->cause == CAUSE_GIT_GUARD && op->read_only)
			report_refusal(
				launcher->report,
				refusal_of(
					REFUSAL_NOTICE,
					arena_format(
						&arena,
						"%s: %s stays read-only; to commit there, share it at launch",
						op->origin, text_quote(&arena, op->target)),
					op->origin, ""));
	}
}

static void finish(struct launcher *launcher)
{
	text_list lines = {0};

	served_finish(launcher);
	private_leave(launcher->launch);
	if (launcher->started_at && git_plan(launcher->plan)->guards.count > 0)
		tracked_conclude(&launcher->launch->facts, &lines);
	LIST_EACH(line, lines)
		report_say(launcher->report, RUN_WARNING, *line);
}

/* When the host removes a worktree or a repository, what guarded its parts goes with it. */
static void tie_to_repositories(struct facts *facts, size_t first)
{
	for (size_t i = first; i < facts->covers.count; i++) {
		struct cover *cover = &facts->covers.items[i];
		AUTO_ARENA struct arena arena = {0};

		cover->needs_parent =
			text_equal(path_name(cover->path), ".git") ||
			access(path_join(&arena, path_parent(&arena, cover->path), "HEAD"), F_OK) ==
				0;
	}
}

static int add_covers(const struct policy *policy, const struct plan *plan, struct facts *facts,
		      struct error *err)
{
	const struct git_facts *git = git_facts(facts);
	const size_t first = facts->covers.count;

	if (policy_service(policy, OPTION_PROTECT_GIT) && (git->top || git->others.count > 0))
		TRY(probe_git_covers(policy, plan, facts, err));
	tie_to_repositories(facts, first);
	return 0;
}

static int plan_additions(struct planner *planner)
{
	TRY(plan_git(planner));
	return plan_repository(planner);
}

static void explain(struct explainer *explainer)
{
	LIST_EACH(each, git_plan(explainer->plan)->restored)
		explain_step(explainer, "restore", each->path, "put back at exit", each->origin);
}

static void add_terms(struct arena *arena, const struct policy *policy, const struct facts *facts,
		      text_list *terms)
{
	const char *top = git_facts(facts)->top;

	if (policy_service(policy, OPTION_PROTECT_GIT) && top)
		LIST_ADD(arena, *terms,
			 arena_format(arena, "--protect-git for %s", text_quote(arena, top)));
}

const struct feature git_feature = {
	/* Under --rw, a group's checkout needs the setgid bit. */
	.options = FEATURE_OPTIONS(OPTION_PROTECT_GIT, OPTION_REPOSITORY, OPTION_RW),
	.locate = locate,
	.probe = probe,
	.prepare = prepare,
	.probe_covers = add_covers,
	.plan[PLAN_ADDITIONS] = plan_additions,
	.plan[PLAN_RULES] = plan_guard_covers,
	.plan[PLAN_COVERED] = plan_guards,
	.plan[PLAN_WHOLE] = restore_plan,
	.explain[EXPLAIN_RULES] = explain,
	.plan_grant = plan_granted_guards,
	.add_terms = add_terms,
	.enter = private_enter,
	.give_way = give_way,
	.leave = private_leave,
	.start = restore_start,
	.hear = served_hear,
	.watch = served_watch,
	.follow_grant = follow_grant,
	.conclude = served_conclude,
	.stop = restore_stop,
	.finish = finish,
	.helper = &git_server,
};
