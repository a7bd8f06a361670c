/* A plan in words, as explain prints it. */
#pragma once

#include "plan/plan.h"

struct step {
	const char *action;
	const char *subject;
	const char *detail;
	const char *origin;
};

typedef LIST(struct step) step_list;

struct explainer {
	struct arena *arena;
	const struct plan *plan;
	step_list steps;
};

static inline void explain_step(struct explainer *explainer, const char *action,
				const char *subject, const char *detail, const char *origin)
{
	LIST_ADD(explainer->arena, explainer->steps,
		 (struct step){
			 .action = action, .subject = subject, .detail = detail, .origin = origin});
}
