/* --detach: the launcher is a child that lets go of the caller once its command runs. */
#pragma once

#include "run/run.h"

/*
 * Returns twice. In the child at once, with a socket to the CALLER. In the parent when the command
 * runs, with the sandbox's ID in OUTCOME, or else with the child's error.
 */
int detach_fork(const struct policy *policy, int *caller, struct run_outcome *outcome,
		struct error *err);
/* For the child, one of these. From here on, its own words go to the LOG. */
void detach_succeed(int *caller, const char *id, int log);
_Noreturn void detach_fail(int caller, const struct error *failure);
