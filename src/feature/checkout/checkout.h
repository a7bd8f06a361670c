/* What a run has done to a checkout, found by comparing an inventory before it with one after. */
#pragma once

#include "plan/plan.h"

/*
 * The host paths of the ignored files with one of these NAMES, which are patterns, in the checkout
 * that PLAN shows. EXCLUDES are the user's own files of git's patterns.
 */
text_list checkout_find_ignored(const struct policy *policy, const struct plan *plan,
				struct facts *facts, const text_list *names,
				const text_list *excludes);

/* Does the work at exit for each run whose launcher was killed. LINES gets their reports. */
void checkouts_recover(struct arena *arena, text_list *lines);
