#include "plan/plan.h"

#include "plan/planner.h"

/* A step of the core's, or else the features' steps of one phase. */
struct plan_step {
	int (*plan)(struct planner *planner);
	enum plan_phase phase;
};

static int take_steps(const struct policy *policy, const struct facts *facts,
		      struct planner *planner, const struct plan_step *steps, size_t count)
{
	planner->policy = policy;
	planner->facts = facts;
	planner->arena = &planner->plan->arena;
	planner->plan->id = facts->sandbox_id;
	for (const struct plan_step *step = steps; step < steps + count; step++) {
		if (step->plan)
			TRY(step->plan(planner));
		else
			FEATURES_TRY(planner->plan->features, plan[step->phase], planner);
	}
	return 0;
}

/* Beside each step stands what it needs of earlier ones. Otherwise their order does not matter. */
int plan_build(const struct policy *policy, const struct facts *facts, struct plan *plan,
	       struct error *err)
{
	static const struct plan_step steps[] = {
		{.plan = plan_engine},
		{.plan = plan_identity},
		{.plan = plan_environment}, /* The runtime directory. */
		{.plan = plan_system},	    /* The IDs, as does each step that adds a mount. */
		{.plan = plan_private},
		{.plan = plan_whole_home},
		{.plan = plan_shares},
		{.phase = PLAN_SHARES},
		{.plan = plan_arguments},	 /* The shares. */
		{.plan = plan_user_directories}, /* The same. */
		{.plan = plan_discarded_writes}, /* The same. */
		{.plan = plan_likely_mistakes},
		{.phase = PLAN_ADDITIONS},
		{.plan = plan_reporting},
		{.phase = PLAN_NETWORK},
		{.plan = plan_network}, /* Whether a feature has made /etc/hosts. */
		{.phase = PLAN_SERVICES},
		{.plan = plan_extras},	  /* The other mount ops. */
		{.plan = plan_links},	  /* Every mount op, in the order of its adding. */
		{.plan = plan_overruled}, /* Every share. */
		{.plan = plan_tree},	  /* The same. It sorts them, one to a place. */
		{.phase = PLAN_GAPS},
		{.plan = plan_access},		/* The tree. */
		{.plan = plan_process},		/* The tree. */
		{.plan = plan_confinement},	/* The network. */
		{.plan = plan_granted_sockets}, /* The tree, and what Landlock can do. */
		{.plan = plan_asked_variables}, /* The tree, and all other variables. */
		{.phase = PLAN_VARIABLES},
	};

	plan->features = features_of(&plan->arena, policy);
	return take_steps(policy, facts, &(struct planner){.plan = plan, .err = err}, steps,
			  COUNT_OF(steps));
}

int plan_cover(const struct policy *policy, const struct facts *facts, struct plan *plan,
	       struct error *err)
{
	static const struct plan_step steps[] =
		{
			{.plan = plan_hidden_extras},
			{.plan = plan_argument_rules},
			{.phase = PLAN_RULES},
			{.plan = plan_limits}, /* Which helpers count as the sandbox's processes. */
			{.plan = plan_exceptions},
			{.plan = plan_covers}, /* The covers and the shares that the earlier ones
						  add. */
			{.phase = PLAN_COVERED},
			{.plan = plan_views},	/* The covers, in their places. */
			{.plan = plan_upkeep},	/* The views. */
			{.plan = plan_pins},	/* The same, and which are kept up. */
			{.plan = plan_sockets}, /* The whole tree. */
			{.phase = PLAN_WHOLE},
			{.plan = plan_spec}, /* Everything. */
		};
	static const struct plan_step without_namespaces[] = {
		{.plan = plan_hidden_extras},
		{.plan = plan_argument_rules},
		{.plan = plan_limits},
		{.plan = plan_exceptions},
		{.plan = plan_covers},
		{.phase = PLAN_WHOLE},
		{.plan = plan_landlock}, /* The covers, which it cannot lay. */
		{.phase = PLAN_WITHOUT_NAMESPACES},
		{.plan = plan_spec},
	};
	struct planner planner = {.plan = plan, .err = err};

	if (plan->engine == ENGINE_LANDLOCK)
		return take_steps(policy, facts, &planner, without_namespaces,
				  COUNT_OF(without_namespaces));
	return take_steps(policy, facts, &planner, steps, COUNT_OF(steps));
}

int plan_build_sidecar(const struct plan *served, unsigned int role, const struct policy *policy,
		       const struct facts *facts, int ready, struct plan *plan, struct error *err)
{
	static const struct plan_step steps[] = {
		{.plan = plan_identity}, {.plan = plan_system}, {.plan = plan_confinement},
		{.plan = plan_sidecar},	 {.plan = plan_tree},	{.plan = plan_spec},
	};
	struct planner planner = {
		.plan = plan, .err = err, .served = served, .role = role, .ready = ready};

	LIST_ADD(&plan->arena, plan->spec.command.kept_fds, ready);
	return take_steps(policy, facts, &planner, steps, COUNT_OF(steps));
}

void plan_free(struct plan *plan)
{
	parts_free(&plan->parts);
	arena_free(&plan->arena);
	*plan = (struct plan){0};
}
