#include "feature/desktop/gpu/gpu.h"
#include "feature/list.h"

static int plan_service(struct planner *planner)
{
	return desktop_add_service(planner, OPTION_GPU, plan_gpu);
}

const struct feature gpu_feature = {
	.options = FEATURE_OPTIONS(OPTION_GPU),
	.probe = probe_gpu,
	.plan[PLAN_SERVICES] = plan_service,
};
