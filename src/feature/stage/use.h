/* A launch's use of its stage. */
#pragma once

#include "run/launcher.h"

/* Makes and holds the plan's stage, unless the launch has it. stage_leave() must follow. */
int stage_enter(struct launch *launch, const struct plan *plan, struct error *err);
void stage_watch(struct launcher *launcher, struct loop *loop);
/* For when the sandbox is gone: says how much is staged. It can take long, and be interrupted. */
void stage_leave(struct launch *launch);

const char *stage_hint(struct facts *facts, const struct plan *plan,
		       const struct run_outcome *outcome);
