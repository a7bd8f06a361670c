/* Whether a command has failed for want of a display. Programs say that in many ways, or not at
 * all. */
#pragma once

#include "run/run.h"

/* NULL unless the caller has a display, and the sandbox has none that the program can use. */
const char *display_hint(struct facts *facts, const struct plan *plan,
			 const struct run_outcome *outcome);
