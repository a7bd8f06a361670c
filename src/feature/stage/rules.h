/* The path rules of the runs that have written to a stage, which apply checks again. */
#pragma once

#include "feature/stage/changes.h"
#include "plan/plan.h"

/* Records those of a run. *ADDED names its new file, or is NULL if the stage has them already. */
int stage_rules_record(struct arena *arena, const struct stage *stage, const struct policy *policy,
		       const struct facts *facts, const char **added, struct error *err);
void stage_rules_forget(const struct stage *stage);
/* Makes those about its former path hold for its present one. */
int stage_rules_move(const struct stage *stage, struct error *err);

/* For each change, sets RULES to the one that forbids it as the host is now, if any does. */
int stage_rules_check(struct changes *changes, const char **rules, struct error *err);
