/* Finds the repositories that --protect-git and --repository start from. */
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "feature/git/survey.h"
#include "probe/walk.h"

static void check_elsewhere(struct survey *survey, struct git_facts *git)
{
	const char *own = git->elsewhere.path;
	struct host_path common = layout_follow(survey, own, "commondir", "");

	git->points_back = text_equal(layout_checkout(survey, own), git->top);
	if (!common.path || text_equal(common.path, own))
		return;
	git->points_back &= layout_is_git_directory(survey, common.path) &&
			    text_equal(path_parent(survey->arena, own),
				       survey_join(survey, common.path, "worktrees"));
	git->elsewhere.path = common.path;
}

/* Without a ".git" to vouch for it, git asks more of a directory. */
static bool stands_alone(struct survey *survey, const char *path)
{
	return survey_type(survey, survey_join(survey, path, "HEAD")) &&
	       (survey_type(survey, survey_join(survey, path, "commondir")) ||
		(survey_type(survey, survey_join(survey, path, "objects")) &&
		 survey_type(survey, survey_join(survey, path, "refs"))));
}

static void add_named_directory(struct survey *survey, const char *variable)
{
	const char *value = facts_nonempty_variable(survey->facts, variable);

	if (!value || (*value != '/' && !survey->facts->caller.directory))
		return;

	const char *path = survey_join(survey, survey->facts->caller.directory, value);
	const struct host_path linked = layout_follow(survey, path_parent(survey->arena, path),
						      path_name(path), "gitdir: ");

	path = linked.path ? linked.path : survey_look_up(survey, path).path;
	if (layout_is_git_directory(survey, path))
		LIST_ADD(survey->arena, git_facts_to_fill(survey->facts)->others, path);
}

/* With only $GIT_DIR, git takes the working directory. */
static const char *named_top(struct survey *survey)
{
	const char *here = survey->facts->caller.directory;
	const char *value = facts_nonempty_variable(survey->facts, "GIT_WORK_TREE");

	if (!value)
		return facts_nonempty_variable(survey->facts, "GIT_DIR") ? here : NULL;
	return here || *value == '/' ? survey_look_up(survey, survey_join(survey, here, value)).path
				     : NULL;
}

static bool may_hold_repositories(void *survey, const char *path)
{
	return !text_equal(path, "/proc") && !text_equal(path_name(path), ".git");
}

/* A directory that cannot be searched is listed too, since its owner could open it again. */
static void add_found(void *context, const struct walk_rule *rule, const char *path, int error)
{
	struct survey *survey = context;
	struct facts *facts = survey->facts;
	const char *parent = path_parent(survey->arena, path);

	if (error)
		probe_doubt(facts, path, error);
	if (error ? survey_look_up(survey, path).owner == facts->caller.uid
		  : text_equal(path_name(path), ".git"))
		LIST_ADD(survey->arena, git_facts_to_fill(facts)->others,
			 arena_text(survey->arena, path));
	else if (!error && stands_alone(survey, parent))
		LIST_ADD(survey->arena, git_facts_to_fill(facts)->others, parent);
}

static void search_beneath(struct survey *survey, const struct host_path *directory)
{
	const struct walk_rule rules[] = {{.pattern = pattern_parse(survey->arena, "**/.git")},
					  {.pattern = pattern_parse(survey->arena, "**/HEAD")}};

	if (S_ISDIR(directory->mode))
		walk_patterns(&(struct walk){.rules = rules,
					     .rule_count = COUNT_OF(rules),
					     .matches_dotfiles = true,
					     .context = survey,
					     .may_enter = may_hold_repositories,
					     .found = add_found},
			      directory->path, "");
}

void probe_checkout(const struct policy *policy, struct facts *facts)
{
	struct survey survey = {.facts = facts, .arena = &facts->arena};
	struct git_facts *git = git_facts_to_fill(facts);

	for (const char *top = facts->caller.directory; top && !git->top;
	     top = text_equal(top, "/") ? NULL : path_parent(survey.arena, top)) {
		struct host_path elsewhere = layout_follow(&survey, top, ".git", "gitdir: ");

		if (elsewhere.path ||
		    layout_is_git_directory(&survey, survey_join(&survey, top, ".git")))
			*git = (struct git_facts){
				.top = top, .elsewhere = elsewhere, .others = git->others};
		else if (git->others.count == 0 && stands_alone(&survey, top))
			LIST_ADD(survey.arena, git->others, top);
	}
	if (git->elsewhere.path)
		check_elsewhere(&survey, git);

	const bool is_asked = policy_get(policy, OPTION_REPOSITORY);
	const bool is_above = git->top && !text_equal(git->top, facts->caller.directory);

	if (is_above || (is_asked && git->elsewhere.path))
		survey_judge_top(&survey);
	facts->project = is_asked && is_above && !git->objection ? git->top : NULL;
}

void probe_group_checkout(struct facts *facts)
{
	const char *top = git_facts_to_fill(facts)->top ? git_facts_to_fill(facts)->top
							: facts->caller.directory;
	struct stat status;

	if (top && lstat(path_join(&facts->arena, top, ".git"), &status) == 0 &&
	    S_ISDIR(status.st_mode) && status.st_mode & S_ISGID)
		facts->group_directory = top;
}

void probe_git(const struct policy *policy, struct facts *facts)
{
	struct survey survey = {.facts = facts, .arena = &facts->arena};
	struct git_facts *git = git_facts_to_fill(facts);

	add_named_directory(&survey, "GIT_DIR");
	add_named_directory(&survey, "GIT_COMMON_DIR");
	git->own_count = git->others.count;
	git->named_top = named_top(&survey);
	POLICY_EACH(setting, policy, OPTION_PROTECT_GIT_IN)
		search_beneath(&survey, facts_path(facts, policy, setting));
}
