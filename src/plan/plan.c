#include "plan/plan.h"

#include "plan/planner.h"

static int take_steps(const struct policy *policy, const struct facts *facts,
		      struct planner *planner, int (*const *steps)(struct planner *))
{
	planner->policy = policy;
	planner->facts = facts;
	planner->arena = &planner->plan->arena;
	planner->plan->id = facts->sandbox_id;
	for (; *steps; steps++)
		TRY((*steps)(planner));
	return 0;
}

/* Beside each step stands what it needs of earlier ones. Otherwise their order does not matter. */
int plan_build(const struct policy *policy, const struct facts *facts, struct plan *plan,
	       struct error *err)
{
	static int (*const steps[])(struct planner *) = {
		plan_engine,
		plan_identity,
		plan_environment, /* The runtime directory. */
		plan_system,	  /* The IDs, as does each step that adds a mount. */
		plan_private,
		plan_whole_home,
		plan_shares,
		plan_stage,
		plan_state,	       /* The home and the shares. */
		plan_arguments,	       /* The shares and the state. */
		plan_user_directories, /* The shares. */
		plan_discarded_writes, /* The shares. */
		plan_redacted,	       /* The shares. */
		plan_surprises,
		plan_git,	 /* The shares. */
		plan_repository, /* The same. */
		plan_reporting,
		plan_gateway, /* The shares. */
		plan_network_log,
		plan_relay,   /* Whether the network is monitored or logged; the gateway's hosts. */
		plan_network, /* Whether there is a relay. */
		plan_services, /* The network. Their variables replace the default ones. */
		plan_outside,
		plan_ssh_agent,	  /* The shares. */
		plan_extras,	  /* The other mount ops. */
		plan_links,	  /* Every mount op, still in the order in which they were added. */
		plan_overruled,	  /* Every share. */
		plan_tree,	  /* The same. From here on they are sorted, and one to a place. */
		plan_theme,	  /* The tree, in which it fills gaps. */
		plan_nix,	  /* The same, and the variables that fortify passes. */
		plan_access,	  /* The tree. */
		plan_stage_gaps,  /* The tree. */
		plan_process,	  /* The tree. */
		plan_confinement, /* The network. */
		plan_granted_sockets,	/* The tree, and what Landlock can do. */
		plan_asked_variables,	/* The tree, and all other variables. */
		plan_gateway_variables, /* Which of those are passed. */
		NULL,
	};

	return take_steps(policy, facts, &(struct planner){.plan = plan, .err = err}, steps);
}

int plan_cover(const struct policy *policy, const struct facts *facts, struct plan *plan,
	       struct error *err)
{
	static int (*const steps[])(struct planner *) = {
		plan_hidden_extras,
		plan_argument_rules,
		plan_gateway_files,
		plan_network_log_cover,
		plan_service_covers,
		plan_commands,
		plan_outside_programs,
		plan_limits, /* Whether there is a guard, which counts as a process. */
		plan_exceptions,
		plan_covers,	   /* The covers and the shares that the earlier ones add. */
		plan_git_settings, /* The covers, in their places. */
		plan_views,	   /* The covers, in their places. */
		plan_upkeep,	   /* The views. */
		plan_pins,	   /* The same, and which are kept up. */
		plan_state_places, /* The whole tree. */
		plan_sockets,	   /* The whole tree. */
		plan_rescue,	   /* The same. No earlier step sees what it puts on the disk. */
		plan_spec,	   /* Everything. */
		NULL,
	};
	static int (*const without_namespaces[])(struct planner *) = {
		plan_hidden_extras, /* As above, up to the covers. */
		plan_argument_rules, plan_limits,   plan_exceptions,
		plan_covers,	     plan_landlock, /* The covers, which it cannot lay. */
		plan_spec,	     NULL,
	};

	return take_steps(policy, facts, &(struct planner){.plan = plan, .err = err},
			  plan->engine == ENGINE_LANDLOCK ? without_namespaces : steps);
}

int plan_build_sidecar(const struct plan *served, enum sidecar_role role,
		       const struct policy *policy, const struct facts *facts, int ready,
		       struct plan *plan, struct error *err)
{
	static int (*const steps[])(struct planner *) = {
		plan_identity, plan_system, plan_confinement, plan_sidecar, plan_tree,
		plan_spec,     NULL,
	};
	struct planner planner = {
		.plan = plan, .err = err, .served = served, .role = role, .ready = ready};

	LIST_ADD(&plan->arena, plan->spec.command.kept_fds, ready);
	return take_steps(policy, facts, &planner, steps);
}

void plan_free(struct plan *plan)
{
	arena_free(&plan->arena);
	*plan = (struct plan){0};
}
