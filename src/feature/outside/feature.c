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
	for (size_t i = 0; i < outside->sites.count; i++)
		explain_step(explainer, "open",
			     arena_format(explainer->arena, "https://%s", outside->sites.items[i]),
			     browser, outside->hosts.items[i].origin);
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
