/* The parts of fortify stage that have files of their own. */
#pragma once

#include "cli/stage_screen.h"
#include "feature/stage/list.h"
#include "feature/stage/review.h"

/* In stage_review.c: for a person to read. SHOWN has an item for each change. */
struct review stage_review(struct stage_choice *choice, const bool *shown, bool with_patches);
/* A line or two. */
void stage_show_entry(const struct screen *screen, const struct review *review,
		      const struct review_entry *entry);
/* In the pager: their list, and WITH_DIFF what has changed in each. */
int stage_show(const struct stage_choice *choice, const struct review *review,
	       const entry_list *entries, bool with_diff, struct error *err);
/* The command that shows the diff of PATH, from the working directory. */
const char *stage_command_for(struct arena *arena, const struct stage *stage, const char *path);

/* In stage_diff.c. */
int stage_show_diff(const struct screen *screen, const struct stage_choice *choice,
		    const struct review *review, const entry_list *entries, struct error *err);
/* For `git apply`. Returns 1 if a file was too large for it. */
int stage_print_patch(struct stage_choice *choice, const bool *shown, struct error *err);

/* In stage_questions.c. Takes out of CHOSEN what the user does not say yes to. */
void stage_ask(struct stage_choice *choice, bool *chosen);
