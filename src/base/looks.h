/*
 * A record of the host's paths that this process has looked at, and of what was there. By it,
 * another process can tell whether a plan would still come out the same. It is kept only on demand.
 */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

enum look {
	LOOK_AT_NAME = 'n',	/* Which file is there, if any. A link counts as itself. */
	LOOK_AT_CONTENTS = 'c', /* Also whether it has been written to. */
};

/* From now on, each look is added to LOOKS; or, if that is NULL, no longer. */
void looks_record(struct arena *arena, text_list *looks);
/* Call this before the look, so that a change in between is seen. */
void looks_note(enum look look, const char *path);

bool looks_still_hold(const text_list *looks);
