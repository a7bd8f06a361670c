/* The paths of --allow-http as regular expressions, which are matched against a path as it was
 * sent. */
#pragma once

#include "base/arena.h"

/*
 * A path that matches this, in any letter case, is refused: some server would read it as having a
 * segment "." or "..", or as ending early.
 */
#define HTTP_PATTERN_SLASH "(/|[\\\\]|%(25)*(2f|5c))"
#define HTTP_PATTERN_AMBIGUOUS                                                                     \
	HTTP_PATTERN_SLASH "([.]|%(25)*2e)+(" HTTP_PATTERN_SLASH                                   \
			   "|;|%(25)*(3b|20|09|3f|23)|$)|%(25)*00"

/* It has no quote, blank or backslash outside brackets, whatever PATTERN holds. */
const char *http_pattern_expression(struct arena *arena, const char *pattern);
