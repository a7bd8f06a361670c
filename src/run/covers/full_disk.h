/* A disk that is too full for a placeholder  must not stop the launch that would free it.
 */
#pragma once

#include "run/report.h"

/* Whether ERR is such a failure of PLAN. If so, warns, and FACTS say what to do without. */
bool full_disk_give_way(struct report *report, const struct plan *plan, struct facts *facts,
			const struct error *err);

/* Moves each cover that can have no placeholder to the directory above it. */
void full_disk_move_covers(struct facts *facts);
