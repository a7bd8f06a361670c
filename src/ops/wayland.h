/* The little of Wayland's wire protocol that it takes to make a security context. */
#pragma once

#include "plan/plan.h"

/* Adds to FACTS what the compositor at the other end of their fresh connection offers. */
int wayland_survey(struct arena *arena, struct wayland_facts *facts, struct error *err);

/*
 * On the surveyed connection, has the compositor serve LISTENER to sandboxed clients, for as long
 * as *LIFELINE stays open.
 */
int wayland_serve(const struct plan *plan, int listener, int *lifeline, struct error *err);
