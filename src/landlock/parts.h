/* What the supervisor's files share. */
#pragma once

#include "landlock/supervisor.h"

/* confine.c: puts this process under the spec's rules, for good. */
int landlock_confine(const struct spec *spec, struct error *err);
