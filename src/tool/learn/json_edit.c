/* Adds to a JSON file that a person keeps, with its comments and its layout. */
#include <string.h>

#include "base/json.h"
#include "base/text.h"

#define BLANKS " \t\r\n"

static const char *after_string(const char *quote)
{
	while (*++quote != '"')
		quote += *quote == '\\';
	return quote + 1;
}

static const char *find_value(const char *plain, const char *quoted_key)
{
	int depth = 0;

	for (const char *next = plain; *next;) {
		if (*next != '"') {
			depth += (*next == '{' || *next == '[') - (*next == '}' || *next == ']');
			next++;
			continue;
		}

		const bool is_it = depth == 1 && text_after(next, quoted_key);

		next = after_string(next);
		next += strspn(next, BLANKS);
		if (is_it && *next == ':')
			return next + 1 + strspn(next + 1, BLANKS);
	}
	return NULL;
}

static const char *put(struct arena *arena, const char *text, size_t at, const char *more)
{
	if (strstr(text, "\r\n"))
		more = text_escape(arena, more, "\n", "\r");
	return arena_format(arena, "%.*s%s%s", (int)at, text, more, text + at);
}

const char *json_edit_insert(struct arena *arena, const char *text, const char *key,
			     const char *items)
{
	const char *plain = json_blank_comments(arena, text);
	const char *value = find_value(plain, json_quote(arena, key));

	if (!value)
		return NULL;
	if (*value == '"')
		return put(arena, put(arena, text, (size_t)(after_string(value) - plain), "]"),
			   (size_t)(value - plain), arena_format(arena, "[%s, ", items));

	const size_t gap = strspn(value + 1, BLANKS);
	const char *line_end = memchr(value + 1, '\n', gap);
	const char *comma = strchr("]}", value[1 + gap]) ? "" : ",";

	if (!line_end)
		return put(arena, text, (size_t)(value + 1 - plain),
			   arena_format(arena, "%s%s%s", items, comma, *comma ? " " : ""));
	/* A comment may start on that line, and go on. */
	return put(arena, text, (size_t)(value + 1 - plain),
		   arena_format(arena, "\n    %s%s", items, comma));
}

const char *json_edit_append(struct arena *arena, const char *text, const char *lines)
{
	const char *plain = json_blank_comments(arena, text);
	const char *brace = strrchr(plain, '}');
	const char *last = brace - 1;

	while (strchr(BLANKS, *last))
		last--;
	text = put(arena, text, (size_t)(brace - plain),
		   arena_format(arena, "%s%s", strchr("\r\n", text[brace - plain - 1]) ? "" : "\n",
				lines));
	return strchr("{,", *last) || !strchr(json_blank_comments(arena, lines), '"')
		       ? text
		       : put(arena, text, (size_t)(last + 1 - plain), ",");
}
