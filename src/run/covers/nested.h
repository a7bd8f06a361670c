/* A fortify inside a sandbox has its store in there, where no later one would find its leases. */
#pragma once

#include "plan/plan.h"

/* Whether one could have made placeholders on the host, and we could remove them. */
bool nested_may_leave_placeholders(const struct plan *plan);

/* Removes them. All processes in that mount NAMESPACE must have ended. Waits for half a second at
 * most. */
void nested_sweep(const struct plan *plan, int namespace);
