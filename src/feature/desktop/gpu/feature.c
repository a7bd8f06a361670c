#include "feature/desktop/gpu/gpu.h"
#include "feature/list.h"

static int probe(const struct policy *policy, struct facts *facts, struct error *err)
{
	probe_gpu(facts);
	return 0;
}

static int plan_service(struct planner *planner)
{
	return desktop_add_service(planner, OPTION_GPU, plan_gpu);
}

const struct feature gpu_feature = {
	.options = FEATURE_OPTIONS(OPTION_GPU),
	.probe = probe,
	.plan[PLAN_SERVICES] = plan_service,
};
