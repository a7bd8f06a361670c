/* Has a sandbox's Wayland socket served: by the compositor, or by the filter. */
#pragma once

#include "base/process.h"
#include "plan/plan.h"

/* The filter joins HELPERS. A security context ends when *LIFELINE is closed. */
int wayland_start(const struct plan *plan, struct helpers *helpers, int listener, int *lifeline,
		  struct error *err);
