/* What a run has done to a checkout, found by comparing an inventory before it with one after. */
#pragma once

#include "base/arena.h"

/* Does the work at exit for each run whose launcher was killed. LINES gets their reports. */
void checkouts_recover(struct arena *arena, text_list *lines);
