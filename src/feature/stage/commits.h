/* The commits that a stage has made in the repository at its top. */
#pragma once

#include "feature/stage/changes.h"

/* One that the stage has made, moved or deleted. It may also be another ref, or a detached HEAD. */
struct branch {
	const char *name;
	text_list gained, lost; /* "ABBREVIATED-ID SUBJECT", the newest first. */
	bool is_made, is_deleted;
	bool is_contested; /* The host has moved it too. */
};

struct commits {
	LIST(struct branch) branches;
	int patches;	     /* A file with `git log --patch` of those gained, or -1. */
	const char *trouble; /* Why they could not be read, or NULL. */
};

/*
 * Sets EXPLAINED, which has an item for each change, for the files of .git that say no more than
 * the commits do. After trouble, those are none.
 */
void commits_find(struct arena *arena, const struct changes *changes, bool with_patches,
		  struct commits *commits, bool *explained);
