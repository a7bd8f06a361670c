/* Paths with *, ?, [...] and **, as text. A backslash makes the next character plain. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

struct pattern {
	const char *base; /* The part before the first wildcard, unescaped; "." if there is none. */
	text_list parts;  /* The components from there on. None if it has no wildcard. */
};

/* A "**" at the end is dropped: a rule on a directory covers what is beneath it anyway. */
struct pattern pattern_parse(struct arena *arena, const char *text);

/* Whether fnmatch() with these FLAGS finds TEXT to match any of the COUNT PATTERNS. */
bool pattern_matches_any(const char *const *patterns, size_t count, const char *text, int flags);

/* The pattern that matches only TEXT. */
const char *pattern_escape(struct arena *arena, const char *text);

bool pattern_is_any_depth(const char *part);

/* The one path that it names with every "**" taken as nothing; NULL if other wildcards remain. */
const char *pattern_shallowest(struct arena *arena, const struct pattern *pattern);

/* Whether a match of INNER could be beneath a match of OUTER, or with OR_AT be one. Both are clean.
 */
bool pattern_may_lie_beneath(struct arena *arena, const char *inner, const char *outer, bool or_at);
