/* Warns of options that probably do not mean what the user thinks. */
#include "plan/planner.h"

int plan_likely_mistakes(struct planner *planner)
{
	LIST_EACH(literal, planner->facts->literals)
		planner_warn(planner,
			     arena_format(planner->arena,
					  "%s: %s is not expanded; write out each path",
					  policy_describe(planner->arena, literal->setting),
					  literal->syntax));
	return 0;
}
