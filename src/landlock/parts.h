/* What the supervisor's files share. */
#pragma once

#include "landlock/supervisor.h"
#include "ns/state.h"

/* confine.c: puts this process under the spec's rules, for good. */
int landlock_confine(const struct spec *spec, struct error *err);
/* courier.c: from now on the broker answers for this thread and all that it starts. Where that
 * cannot be, the SPEC gets the seals that do without it. */
int courier_start(struct init *init, struct spec *spec, struct error *err);
