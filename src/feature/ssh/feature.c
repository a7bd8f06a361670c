#include "feature/list.h"
#include "feature/ssh/ssh.h"

static bool has_network(const struct policy *policy)
{
	POLICY_EACH_WITH(setting, policy, reaches_network)
		return true;
	return false;
}

static int probe(const struct policy *policy, struct facts *facts, struct error *err)
{
	if (has_network(policy) && !policy_system(policy))
		probe_ssh_includes(facts);
	if (policy_get(policy, OPTION_SSH_AGENT) || policy_get(policy, OPTION_ALLOW_HOST))
		probe_ssh_agent(policy, facts);
	return 0;
}

static int plan_services(struct planner *planner)
{
	TRY(plan_ssh_agent(planner));
	plan_ssh_includes(planner);
	return 0;
}

const struct feature ssh_feature = {
	.options =
		FEATURE_OPTIONS(OPTION_SSH_AGENT, OPTION_NET, OPTION_ALLOW_HOST, OPTION_HOST_PORT,
				OPTION_SECRET, OPTION_SECRET_TRY, OPTION_ALLOW_HTTP, OPTION_ASK),
	.probe = probe,
	.plan[PLAN_SERVICES] = plan_services,
};
