/* A relative share that, from this working directory, holds the caller's home. */
#include <errno.h>
#include <string.h>

#include "plan/planner.h"

static bool holds_a_home(const struct facts *facts, const char *path)
{
	const char *accounts = facts->caller.accounts_home;

	return path_beneath(facts->home.path, path) || (accounts && path_beneath(accounts, path));
}

static bool is_named_in_full(const struct planner *planner, const char *path)
{
	POLICY_EACH(setting, planner->policy, OPTION_RW)
		if (strchr("/~", *setting->text) &&
		    path_beneath(path, facts_path(planner->facts, planner->policy, setting)->path))
			return true;
	return false;
}

static void warn_of_typed(struct planner *planner, const struct setting *setting, const char *path)
{
	if (option_id(setting->option) == OPTION_RW && !setting->text[strspn(setting->text, "./")])
		planner_warn(
			planner,
			arena_format(
				planner->arena,
				"%s: that is %s, which shares your whole home for writing; start in a project's directory, or name the path in full if you mean it",
				policy_describe(planner->arena, setting), path));
}

/* A relative path in a profile was written for a project. */
static int check_home(struct planner *planner, const struct setting *setting, const char *path)
{
	if (strchr("/~", *setting->text) || !holds_a_home(planner->facts, path) ||
	    is_named_in_full(planner, path))
		return 0;
	if (!setting->source) {
		warn_of_typed(planner, setting, path);
		return 0;
	}
	error_set(planner->err, EPERM, "%s: from here that is %s, which holds your whole home",
		  policy_describe(planner->arena, setting), path);
	return error_remedy(planner->err,
			    "start in a project's directory; if you mean it, add --rw %s",
			    text_quote(planner->arena, path));
}

int plan_whole_home(struct planner *planner)
{
	POLICY_EACH_WITH(setting, planner->policy, share)
		if (!setting->option->is_pattern)
			TRY(check_home(planner, setting,
				       facts_path(planner->facts, planner->policy, setting)->path));
	LIST_EACH(match, planner->facts->share_matches)
		TRY(check_home(planner, match->setting, match->host.path));
	return 0;
}
