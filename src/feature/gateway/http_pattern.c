#include "feature/gateway/http_pattern.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

/* Not a slash, a backslash or a semicolon, nor any of them or a percent sign in encoded form. */
#define IN_SEGMENT                                                                                 \
	"([^/%;\\\\]|%[0146-9a-fA-F][0-9a-fA-F]|%2[0-46-9a-eA-E]|%3[0-9ac-fAC-F]|%5[0-9abd-fABD-F])"

static const char *either_case(struct arena *arena, unsigned int digit)
{
	return digit < 10 ? arena_format(arena, "%u", digit)
			  : arena_format(arena, "[%x%X]", digit, digit);
}

/* Any character but the slash means the same when it is encoded. */
static const char *literal(struct arena *arena, unsigned char character, bool is_encoded)
{
	const char *encoded = arena_format(arena, "%%%s%s", either_case(arena, character >> 4),
					   either_case(arena, character & 15));

	if (character == '/')
		return is_encoded ? encoded : "/";
	if (isalnum(character) || (character && strchr("-._~!$&()*+,;=:@", character)))
		return arena_format(arena, "([%c]|%s)", character, encoded);
	if (character == '\'' || character > 0x7f)
		return arena_format(arena, "([\\x%02x]|%s)", character, encoded);
	return encoded;
}

const char *http_pattern_expression(struct arena *arena, const char *pattern)
{
	text_list parts = {0};

	for (const char *rest = pattern; *rest; rest++) {
		const size_t stars = strspn(rest, "*");

		if (stars > 1 || (stars && !rest[1])) {
			LIST_ADD(arena, parts, ".*");
			rest += stars - 1;
		} else if (stars) {
			/* A server may join the slashes around an empty segment. */
			LIST_ADD(arena, parts,
				 rest[-1] == '/' && rest[1] == '/' ? IN_SEGMENT "+"
								   : IN_SEGMENT "*");
		} else if (*rest == '%' && isxdigit((unsigned char)rest[1]) &&
			   isxdigit((unsigned char)rest[2])) {
			LIST_ADD(arena, parts,
				 literal(arena,
					 (unsigned char)*text_percent_decode(
						 arena, arena_copy(arena, rest, 3)),
					 true));
			rest += 2;
		} else {
			LIST_ADD(arena, parts, literal(arena, (unsigned char)*rest, false));
		}
	}
	return arena_format(arena, "^%s$", text_join(arena, &parts, ""));
}
