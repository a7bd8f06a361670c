/* Why a debugger, or a program with a leak checker, has failed. */
#pragma once

#include "run/run.h"

/* NULL unless the command is such a program, and lacks --devel. */
const char *devel_hint(struct facts *facts, const struct plan *plan, int wait_status);
/* Why the program NAME, which has AddressSanitizer or LeakSanitizer, must fail here; or NULL. */
const char *devel_hint_for_sanitizer(struct arena *arena, const struct plan *plan,
				     const char *name);
