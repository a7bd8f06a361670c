/* What a stage remembers of the host from one use to the next. */
#pragma once

#include "plan/plan.h"
#include "store/stage.h"

/* For its holder: takes up one whose directory was renamed, or that is of an earlier version. */
int stage_follow_directory(struct arena *arena, struct stage *stage, struct error *err);

/* Removes the empty stages among ALL whose directories have gone. */
void stage_forget_orphans(const char *all);

/* From now on, no program is run from its directory, or from a writable share of one of its runs.
 */
int stage_distrust_shares(const struct stage *stage, struct error *err);
/* The same for its holder, who adds those of this PLAN. */
int stage_remember_shares(const struct stage *stage, const struct plan *plan, struct error *err);
