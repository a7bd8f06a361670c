#include "plan/plan.h"

#include "plan/planner.h"

int plan_build(const struct policy *policy, const struct facts *facts, struct plan *plan,
	       struct error *err)
{
	static int (*const steps[])(struct planner *) = {
		plan_identity, plan_environment, plan_system,	       plan_private, plan_shares,
		plan_network,  plan_wayland,	 plan_pulse,	       plan_links,   plan_tree,
		plan_process,  plan_confinement, plan_asked_variables,
	};
	struct planner planner = {
		.policy = policy, .facts = facts, .plan = plan, .arena = &plan->arena, .err = err};

	plan->id = facts->sandbox_id;
	for (size_t i = 0; i < COUNT_OF(steps); i++)
		TRY(steps[i](&planner));
	return 0;
}

void plan_free(struct plan *plan)
{
	arena_free(&plan->arena);
	*plan = (struct plan){0};
}
