/* Finds the rule, if any, that kept a command from a path. It looks at the host's files. */
#pragma once

#include "plan/places.h"
#include "plan/plan.h"

/* Whether it is the sandbox that keeps a command from PATH. If so, fills REFUSAL in. */
bool blame_path(const struct plan *plan, const struct places *places, const char *path,
		enum path_intent intent, struct refusal *refusal);
