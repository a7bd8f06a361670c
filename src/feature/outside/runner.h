/* The process that serves one call to the outside, with the caller's rights. */
#pragma once

#include "base/process.h"
#include "plan/plan.h"
#include "proxy/outside/protocol.h"

/*
 * Starts one for CLIENT. It exits once all that it has started is gone, but for a browser. Closing
 * *SOCKET ends it.
 */
int outside_runner_start(const struct plan *plan, int client, struct helpers *runners, int *socket,
			 struct error *err);
