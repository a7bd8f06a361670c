#include <unistd.h>

#include "base/search_path.h"
#include "feature/git/git.h"
#include "feature/git/watch.h"
#include "feature/list.h"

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
	if (policy_service(policy, OPTION_PROTECT_GIT))
		probe_git(policy, facts);
	return 0;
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
		TRY(probe_git_covers(policy, facts, err));
	tie_to_repositories(facts, first);
	return 0;
}

static int plan_additions(struct planner *planner)
{
	TRY(plan_git(planner));
	return plan_repository(planner);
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
	.probe_covers = add_covers,
	.plan[PLAN_ADDITIONS] = plan_additions,
	.plan[PLAN_COVERED] = plan_git_settings,
	.add_terms = add_terms,
	.start = git_watch_open,
	.watch = git_watch_prepare,
	.finish = git_watch_close,
};
