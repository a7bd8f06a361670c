/* What a run has done to a checkout, found by comparing an inventory before it with one after. */
#pragma once

#include "plan/plan.h"

typedef int checkout_news(struct launcher *launcher, const text_list *paths, struct error *err);

struct sought_files {
	text_list names;    /* Patterns. */
	text_list excludes; /* The user's own files of git's patterns. */
	/*
	 * While the command runs, a helper calls it with each further one that is written. A copy
	 * of a file beside it that is not ignored, as of a template, does not count.
	 */
	checkout_news *hear;
};

/* The host paths of those that git ignores, in the checkout that PLAN shows. */
text_list checkout_find_ignored(const struct policy *policy, const struct plan *plan,
				struct facts *facts, const struct sought_files *sought);
/* For that helper: tells the user. */
void checkout_notify(struct launcher *launcher, const char *line);

/* Does the work at exit for each run whose launcher was killed. LINES gets their reports. */
void checkouts_recover(struct arena *arena, text_list *lines);
