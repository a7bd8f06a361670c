#include "feature/list.h"
#include "feature/stage/stage.h"
#include "feature/stage/use.h"

static int probe(const struct policy *policy, struct facts *facts, struct error *err)
{
	if (policy_get(policy, OPTION_STAGE))
		probe_stage(policy, facts);
	return 0;
}

const struct feature stage_feature = {
	.options = FEATURE_OPTIONS(OPTION_STAGE, OPTION_STAGE_NAME),
	.probe = probe,
	.plan[PLAN_SHARES] = plan_stage,
	.plan[PLAN_VARIABLES] = plan_stage_gaps,
	.enter = stage_enter,
	.leave = stage_leave,
	.hint = stage_hint,
	.watch = stage_watch,
};
