/* Has the command's programs trust the gateway's authority, beside those that they trust anyway. */
#pragma once

#include "feature/gateway/gateway.h"

void trust_add_files(struct planner *planner, const char *origin);
/* After all other variables. */
void trust_add_variables(struct planner *planner, const char *origin);

/* Takes the place of the caller's own value. One that an option spells out stays. */
void trust_set_variable(struct planner *planner, const char *name, const char *value,
			const char *origin);
