/* Judges the text of one value, apart from its key. */
#pragma once

#include "feature/redact/filter.h"

/* Whether TEXT is just ${NAME}, of a variable that the command gets. */
bool value_is_given_variable(const struct variables *variables, const char *text);

/* Replaces each ${NAME} that the command will lack, and that its tool would fail over. */
const char *value_expand(struct arena *arena, const struct variables *variables, const char *text);

/*
 * TEXT without the credentials of its URLs, and without -Dtoken=X in a list of flags. NULL if
 * another secret is in it, whose end only its tool could tell.
 */
const char *value_without_secrets(struct arena *arena, const char *text);

/* Whether TEXT is made of paths, URLs, flags, variables, and plain words and numbers. */
bool value_is_harmless(struct arena *arena, const char *text);
