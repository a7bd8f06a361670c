/* Changes to a stage itself. They are for its holder, while no sandbox uses it. */
#pragma once

#include "feature/stage/changes.h"

/*
 * Finds the CHANGES, records their bases, and removes from the stage what makes no difference, so
 * that the host's later edits show there. Afterwards the stage has no opaque directory.
 */
int stage_settle(const struct stage *stage, struct changes *changes, struct error *err);

/* Forgets what is staged at and beneath a relative PATH. Settle the stage before and after. */
int stage_discard(const struct stage *stage, const char *path, struct error *err);
int stage_discard_all(const struct stage *stage, struct error *err);
