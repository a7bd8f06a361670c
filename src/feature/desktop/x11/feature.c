
#include "feature/desktop/x11/x11.h"
#include "feature/list.h"

static int probe(const struct policy *policy, struct facts *facts, struct error *err)
{
	if (policy_service(policy, OPTION_X11))
		probe_x11(policy, facts);
	return 0;
}

static int plan_service(struct planner *planner)
{
	if (private_x11_facts(planner->facts)->is_needless)
		return 0;
	return desktop_add_service(planner, OPTION_X11, plan_x11);
}

static int plan_rules(struct planner *planner)
{
	if (x11_plan(planner->plan)->host_socket)
		desktop_hide_server(planner, &x11_facts(planner->facts)->socket,
				    planner->plan->sidecars[SIDECAR_X_SERVER].origin);
	return 0;
}

const struct feature x11_feature = {
	.options = FEATURE_OPTIONS(OPTION_X11),
	.probe = probe,
	.plan[PLAN_SERVICES] = plan_service,
	.plan[PLAN_RULES] = plan_rules,
};
