/* A plan in words, for explain and -v. */
#pragma once

#include "plan/explainer.h"

step_list steps_of(struct arena *arena, const struct plan *plan);

/* One printable line. */
const char *steps_format(struct arena *arena, const struct step *step);
