/* fortify learn: runs a command in a wide sandbox, and writes the profile that it needs. */
#pragma once

#include "run/run.h"

/*
 * As run_policy(), for REQUEST's command. It opens POLICY up, which must be that of REQUEST. It
 * says through the request what it has written to FILE, and what it has left out.
 */
int learn_profile(const char *file, struct policy *policy, struct run_request request,
		  struct run_outcome *outcome, struct error *err);
