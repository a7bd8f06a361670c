/* Warns of options that probably do not mean what the user thinks. */

#include "base/path.h"
#include "base/text.h"
#include "plan/planner.h"
#include "plan/tree.h"

static void check_browser(struct planner *planner)
{
	const char *home = path_clean(planner->arena, planner->facts->caller.home);

	if (!text_find(&planner->policy->profiles, "profile browser") ||
	    policy_count_persisted(planner->policy) > 0)
		return;
	LIST_EACH(op, planner->plan->spec.mounts)
		if (tree_writes_host(op) &&
		    (text_equal(op->target, home) ||
		     text_after(op->target, path_join(planner->arena, home, "."))))
			return;
	LIST_ADD(
		planner->arena, planner->plan->hints,
		"-p browser keeps no logins or bookmarks; -p firefox and -p chromium do, and share your downloads");
}

int plan_likely_mistakes(struct planner *planner)
{
	check_browser(planner);
	LIST_EACH(literal, planner->facts->literals)
		planner_warn(planner,
			     arena_format(planner->arena,
					  "%s: %s is not expanded; write out each path",
					  policy_describe(planner->arena, literal->setting),
					  literal->syntax));
	return 0;
}
