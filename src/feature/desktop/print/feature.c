#include "feature/desktop/print/print.h"
#include "feature/list.h"

static int probe(const struct policy *policy, struct facts *facts, struct error *err)
{
	probe_print(facts);
	return 0;
}

static int plan_service(struct planner *planner)
{
	return desktop_add_service(planner, OPTION_PRINT, plan_print);
}

const struct feature print_feature = {
	.options = FEATURE_OPTIONS(OPTION_PRINT),
	.probe = probe,
	.plan[PLAN_SERVICES] = plan_service,
};
