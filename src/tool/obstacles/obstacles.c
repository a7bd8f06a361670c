#include "tool/obstacles/obstacles.h"

#include <errno.h>

#include "base/text.h"
#include "run/run.h"

static bool is_unsupported(const struct error *failure)
{
	return text_equal(error_kind_name(failure), "unsupported");
}

/* TRIAL shares its lists with the user's policy, so none is changed in place. */
static void leave_out(struct policy *trial, enum option_id id)
{
	trial->settings[id] = (__typeof__(trial->settings[id])){0};
}

/* Does what the remedies say. Returns false if nothing is left to do. */
static bool follow_remedy(struct policy *trial, enum engine engine)
{
	struct error ignored;
	bool has_changed = false;

	for (enum option_id id = 0; engine == ENGINE_LANDLOCK && id < OPTION_COUNT; id++) {
		if (plan_landlock_refuses(trial, id)) {
			leave_out(trial, id);
			has_changed = true;
		}
	}
	if (has_changed || policy_get(trial, OPTION_BEST_EFFORT_LIMITS))
		return has_changed;
	leave_out(trial, OPTION_BEST_EFFORT_LIMITS);
	return policy_add(trial, OPTION_BEST_EFFORT_LIMITS, NULL, NULL, &ignored) == 0;
}

static void ask_for_auto(const struct policy *policy, const struct engine_facts *engine,
			 struct error *failure)
{
	struct error more;

	if (engine->why_not)
		error_set(&more, ENOTSUP, "%s", engine->why_not);
	else if (engine->borrows_proc && !policy_get(policy, OPTION_PROC))
		error_set(&more, ENOTSUP, "a new /proc is refused here");
	else
		return;
	error_remedy(&more, "add --engine auto");
	error_append(failure, &more);
}

int obstacles_add(const struct policy *policy, struct error *failure)
{
	const struct setting *engine = policy_get(policy, OPTION_ENGINE);
	const bool needs_namespaces = !engine || engine->number == ENGINE_NAMESPACES;
	const bool names_auto = failure->kind == ERROR_NAMESPACES || failure->kind == ERROR_PROC;
	AUTO_POLICY struct policy trial = *policy;
	struct error next;

	trial.arena = (struct arena){0};
	if (needs_namespaces) {
		leave_out(&trial, OPTION_ENGINE);
		policy_add(&trial, OPTION_ENGINE, "auto", NULL, &next);
	}
	for (bool goes_on = is_unsupported(failure); goes_on;) {
		AUTO_FACTS struct facts facts = {0};
		AUTO_PLAN struct plan plan = {0};

		goes_on = run_foresee(&trial, &facts, &plan, &next) < 0 && is_unsupported(&next);
		if (facts.engine.kind == ENGINE_LANDLOCK && facts.landlock_abi == 0)
			break;
		if (needs_namespaces && !names_auto)
			ask_for_auto(policy, &facts.engine, failure);
		if (goes_on)
			error_append(failure, &next);
		goes_on = goes_on && follow_remedy(&trial, facts.engine.kind);
	}
	return -failure->code;
}
