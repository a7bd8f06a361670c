/* --engine: which options each engine can enforce, and what is said of the rest. */
#include <errno.h>

#include "base/kernel.h"
#include "plan/planner.h"

/* Path rules are judged by what they come to, in landlock.c. */
bool plan_landlock_refuses(const struct policy *policy, enum option_id id)
{
	const struct setting *setting = policy_get(policy, id);

	return setting && (!setting->option->works_with_landlock ||
			   (id == OPTION_PROC && setting->number == PROC_NEW));
}

static const char *engine_and_reason(struct planner *planner)
{
	const char *why_not = planner->facts->engine.why_not;
	const char *origin = planner->plan->origins.engine;

	return why_not ? arena_format(planner->arena, "%s: %s, so Landlock is used", origin,
				      why_not)
		       : origin;
}

int planner_refuse_for_landlock(struct planner *planner, const char *what)
{
	return error_set(planner->err, ENOTSUP, "%s: without namespaces, fortify cannot enforce %s",
			 engine_and_reason(planner), what);
}

static int check_options(struct planner *planner)
{
	text_list refused = {0};

	for (enum option_id id = 0; id < OPTION_COUNT; id++)
		if (plan_landlock_refuses(planner->policy, id))
			POLICY_EACH(setting, planner->policy, id)
				LIST_ADD(planner->arena, refused,
					 policy_describe(planner->arena, setting));
	if (refused.count == 0)
		return 0;
	planner_refuse_for_landlock(planner, text_join(planner->arena, &refused, ", "));
	return error_remedy(planner->err, "leave %s out, or run where namespaces are allowed",
			    refused.count > 1 ? "those" : "that");
}

static void warn_of_landlock(struct planner *planner)
{
	const struct facts *facts = planner->facts;

	planner_warn(
		planner,
		arena_format(
			planner->arena,
			"%s: the command can see which paths and processes exist, %schange modes and times outside its shares%s",
			engine_and_reason(planner),
			facts->landlock_abi < LANDLOCK_ABI_SCOPES
				? "signal your other processes, and "
				: "and ",
			facts->root.is_privileged ? "; it stays root" : ""));
}

int plan_engine(struct planner *planner)
{
	const struct setting *asked = policy_get(planner->policy, OPTION_ENGINE);
	const struct engine_facts *engine = &planner->facts->engine;
	struct plan *plan = planner->plan;

	plan->engine = engine->kind;
	plan->origins.engine = asked ? policy_describe(planner->arena, asked) : ORIGIN_DEFAULT;
	/* What is said of a try that fails would only mislead, so the launcher waits with it. */
	plan->is_tentative = plan->spec.waits =
		asked && asked->number == ENGINE_AUTO && engine->kind == ENGINE_NAMESPACES;
	if (engine->kind == ENGINE_NAMESPACES) {
		if (engine->borrows_proc && !policy_get(planner->policy, OPTION_PROC))
			planner_warn(
				planner,
				arena_format(
					planner->arena,
					"%s: a new /proc is refused here, so the command can list the processes outside, and read their command lines",
					plan->origins.engine));
		return 0;
	}
	if (planner->facts->landlock_abi == 0) {
		error_set(planner->err, ENOSYS, "%s: Landlock is turned off, or not in this kernel",
			  engine->why_not ? arena_format(planner->arena, "%s: %s",
							 plan->origins.engine, engine->why_not)
					  : plan->origins.engine);
		return error_remedy(
			planner->err,
			"use Linux 5.13 or later with landlock in its lsm= list, and a container runtime whose filter allows it");
	}
	TRY(check_options(planner));
	warn_of_landlock(planner);
	return 0;
}
