/* The repositories that both the host and a stage have: changes pass between them only by value. */
#pragma once

#include "feature/stage/apply.h"

/*
 * Brings in those that the request chooses, and takes out of CHOSEN what must not be applied as a
 * file. Returns how many stay staged, in part or whole.
 */
size_t repositories_apply(const struct changes *changes, const struct apply_request *request,
			  bool *chosen);

/* Whether the host has moved on in one that the stage changes. */
bool repositories_lag(const struct stage *stage);
/* Brings the host's changes into a settled stage, which must be settled again afterwards. */
int repositories_catch_up(const struct stage *stage, struct error *err);

/* Finishes what those two have left to do in the stage, also after a kill. */
int repositories_finish(const struct stage *stage, struct error *err);
