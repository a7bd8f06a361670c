/* The caller's descriptors, on their way to the command. */
#pragma once

#include "plan/plan.h"

/* Opens /dev/null on those of 0 to 2 that are closed, so that nothing of ours lands there. */
int descriptors_fill_standard(struct error *err);

/* Makes them ready to be inherited by the plan's command. */
void descriptors_prepare(const struct plan *plan);

/* Drops our copies once the command has its own, so that pipes end when it closes them. */
void descriptors_let_go(const struct plan *plan);
