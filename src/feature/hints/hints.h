/* What goes wrong deep inside a build or a server, where the command's exit says nothing of it. */
#pragma once

#include "plan/planner.h"
#include "run/launcher.h"

/* Hooks, for the loopback: ports that are the host's, and servers that the host cannot reach. */
void ports_plan(struct planner *planner);
void ports_hear(struct launcher *launcher, struct message *message);
void ports_watch(struct launcher *launcher, struct loop *loop);
void ports_tick(struct launcher *launcher);
void ports_finish(struct launcher *launcher);

/* The same for programs that are built with a sanitizer. */
void sanitizer_plan(struct planner *planner);
void sanitizer_hear(struct launcher *launcher, struct message *message);
void sanitizer_tick(struct launcher *launcher);
void sanitizer_finish(struct launcher *launcher);
const char *sanitizer_hint(struct facts *facts, const struct plan *plan,
			   const struct run_outcome *outcome);
