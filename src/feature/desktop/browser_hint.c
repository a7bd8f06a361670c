/* Says that -p browser alone keeps nothing. */
#include "feature/desktop/desktop.h"
#include "plan/tree.h"

int desktop_browser_hint(struct planner *planner)
{
	const char *home = path_clean(planner->arena, planner->facts->caller.home);

	if (!text_find(&planner->policy->profiles, "profile browser") ||
	    policy_count_persisted(planner->policy) > 0)
		return 0;
	LIST_EACH(op, planner->plan->spec.mounts)
		if (tree_writes_host(op) &&
		    (text_equal(op->target, home) ||
		     text_after(op->target, path_join(planner->arena, home, "."))))
			return 0;
	LIST_ADD(
		planner->arena, planner->plan->hints,
		"-p browser keeps no logins or bookmarks; -p firefox and -p chromium do, and share your downloads");
	return 0;
}
