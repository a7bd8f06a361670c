/* A Wayland security context. */
#pragma once

#include "plan/plan.h"

/*
 * On the surveyed connection, has the compositor serve LISTENER to sandboxed clients, for as long
 * as *LIFELINE stays open.
 */
int wayland_serve(const struct plan *plan, int listener, int *lifeline, struct error *err);
