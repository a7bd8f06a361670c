#include <string.h>

#include "feature/list.h"
#include "feature/outside/calls.h"
#include "feature/outside/outside.h"
#include "plan/explainer.h"

static void explain(struct explainer *explainer)
{
	const struct outside_plan *outside = outside_plan(explainer->plan);
	const char *browser = outside->browser ? outside->browser : "no browser is found";

	LIST_EACH(command, outside->commands)
		explain_step(explainer, "outside", command->path,
			     "runs on the host, with your rights", command->rule.origin);
	LIST_EACH(rule, outside->hosts)
		if (!rule->denies)
			explain_step(explainer, "open",
				     arena_format(explainer->arena, "https://%s",
						  strrchr(rule->origin, ' ') + 1),
				     browser, rule->origin);
}

const struct feature outside_feature = {
	.options = FEATURE_OPTIONS(OPTION_RUN_OUTSIDE, OPTION_OPEN_URL),
	.probe = probe_outside,
	.probe_covers = probe_outside_programs,
	.plan[PLAN_SERVICES] = plan_outside,
	.plan[PLAN_RULES] = plan_outside_programs,
	.explain[EXPLAIN_NETWORK] = explain,
	.start = outside_start,
	.hear = outside_hear,
	.watch = outside_watch,
	.stop = outside_stop,
};
