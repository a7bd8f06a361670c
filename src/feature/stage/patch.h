/* The differences in files and links, as git tells them. */
#pragma once

#include "feature/stage/changes.h"

enum {
	PATCH_LARGEST_FILE = 64 << 20,
	/* Comparing lines takes much memory for each. */
	PATCH_LARGEST_TEXT = 8 << 20,
};

enum patch_form {
	PATCH_TO_APPLY,
	/* All is text, a link is a file that holds its target, and each is named by its index. */
	PATCH_TO_READ,
};

/* Whether git has a way to tell of it. */
bool patch_holds(const struct version *side);
/* That of the larger side. */
int64_t patch_size(const struct change *change);
/* Whether `git apply` would refuse the path. */
bool patch_refuses(const struct change *change);

/*
 * Compares as many of the COUNT CHOSEN as are worth one run of git, at least one, and returns how
 * many. It passes over those that are NULL. *PATCH is a file to read from its start.
 */
int patch_make(const struct changes *changes, const struct change *const *chosen, size_t count,
	       enum patch_form form, int *patch, struct error *err);
