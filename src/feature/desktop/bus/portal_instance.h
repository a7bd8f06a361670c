/* The launcher's dealings with the portals. */
#pragma once

#include "plan/plan.h"

/* Has the bus start the document portal, if the sandbox would use it, and revises the FACTS. */
void portal_wake(struct facts *facts);

/*
 * Portals find the sandbox's PID namespace through a process that they may look into, which init is
 * not. PROCESS is a pidfd of the command.
 */
int portal_show_command(const struct plan *plan, int process, struct error *err);
