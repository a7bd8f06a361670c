/* A socket of the host's that shows inside, and refuses connections. Only its error says so. */
#pragma once

#include "base/refusal.h"
#include "plan/plan.h"

/* Whether the absolute PATH inside leads to such a socket. If so, fills REFUSAL in. */
bool socket_hint_blame(const struct plan *plan, const char *path, struct refusal *refusal);

/* NULL, or what to do for such a socket that the words or variables of a failed command name. */
const char *socket_hint(struct arena *arena, const struct plan *plan, int wait_status);
