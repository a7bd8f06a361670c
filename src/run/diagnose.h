/* Turns a bare failure into its cause and remedy, by looking at the host. Never on the fast path.
 */
#pragma once

#include "run/run.h"

/* Rewrites ERR if more can be said. Returns its negated code. */
int diagnose_failure(struct facts *facts, const struct plan *plan, struct error *err);

/* A warning if the sandbox is the likely reason for how the command ended; otherwise NULL. */
const char *diagnose_exit(struct facts *facts, const struct plan *plan,
			  const struct run_outcome *outcome);
/* For a PROGRAM that was not found in the running sandbox NAME. */
int diagnose_entry(const char *name, const char *program, struct error *err);
