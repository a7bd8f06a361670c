/* Reads the syntax of git's configuration files. Running git instead would obey them. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

struct gitconfig_entry {
	const char *key;      /* As it is written: "core.hooksPath", "filter.lfs.clean". */
	const char *value;    /* "true" for a name that stands alone. */
	const char *spelling; /* The value with its quotes and escapes; NULL for such a name. */
	bool is_older_reading;
	const char *file; /* Only from gitconfig_parse(). */
	/* Only from gitconfig_check(): where it stands in the text, and where its section starts.
	 */
	const char *start, *end;
	const char *header, *header_end;
};

typedef LIST(struct gitconfig_entry) gitconfig_list;

/*
 * Lines that git would refuse are passed over. A value that older and newer gits read differently
 * is listed in both ways. A *MISTAKE that is NULL gets to point into the first line that is not KEY
 * or KEY = VALUE.
 */
gitconfig_list gitconfig_check(struct arena *arena, const char *text, const char **mistake);
/* The same keys and values, for the TEXT of the file at PATH, by parser_run(). */
int gitconfig_parse(struct arena *arena, const char *path, const char *text,
		    gitconfig_list *entries, struct error *err);

/* Whether ENTRY's key matches the wildcards of PATTERN, in any letter case. */
bool gitconfig_matches(const struct gitconfig_entry *entry, const char *pattern);
/* NULL if KEY is not set, or is empty. */
const char *gitconfig_last(const gitconfig_list *entries, const char *key);
bool gitconfig_is_true(const gitconfig_list *entries, const char *key);
