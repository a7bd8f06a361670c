/* The process that serves one call to the outside, with the caller's rights. */
#pragma once

#include "plan/plan.h"
#include "proxy/outside/protocol.h"

/* Returns once all that it has started is gone, but for a browser. LAUNCHER's end of file ends it.
 */
void outside_runner_serve(const struct plan *plan, int client, int launcher);
