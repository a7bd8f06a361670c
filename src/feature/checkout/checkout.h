/* What a run has done to a checkout, found by comparing an inventory before it with one after. */
#pragma once

#include "plan/plan.h"

struct sought_files {
	text_list names;    /* Patterns. */
	text_list excludes; /* The user's own files of git's patterns. */
};

/* The host paths of those that git ignores, in the checkout that PLAN shows. */
text_list checkout_find_ignored(const struct policy *policy, const struct plan *plan,
				struct facts *facts, const struct sought_files *sought);
/* After that: whether it had a repository to look in. */
bool checkout_is_repository(const struct facts *facts);

typedef int checkout_news(void *context, const text_list *paths, struct error *err);

/*
 * For a helper: has TELL hear of each further one whenever it is written, until that fails. A copy
 * of a file beside it that is not ignored, as of a template, does not count.
 */
int checkout_watch_ignored(struct facts *facts, const struct sought_files *sought,
			   checkout_news *tell, void *context, struct error *err);

/* Does the work at exit for each run whose launcher was killed. LINES gets their reports. */
void checkouts_recover(struct arena *arena, text_list *lines);
