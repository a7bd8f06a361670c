/* A plan in words, for explain and -v. */
#pragma once

#include "plan/plan.h"

struct step {
	const char *action;
	const char *subject;
	const char *detail;
	const char *origin;
};

typedef LIST(struct step) step_list;

step_list steps_of(struct arena *arena, const struct plan *plan);

/* One printable line. */
const char *steps_format(struct arena *arena, const struct step *step);
