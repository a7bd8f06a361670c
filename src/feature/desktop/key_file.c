#include "feature/desktop/key_file.h"

#include <string.h>

#include "base/text.h"

#define BLANKS " \t"

key_file key_file_parse(struct arena *arena, const char *text)
{
	text_list lines = text_split(arena, text_after_mark(text), "\r\n");
	const char *group = "";
	key_file file = {0};

	LIST_EACH(whole, lines) {
		const char *line = *whole + strspn(*whole, BLANKS);
		const char *equals = strchr(line, '=');

		if (line[0] == '[' && strchr(line, ']'))
			group = arena_copy(arena, line + 1,
					   (size_t)(strrchr(line, ']') - line - 1));
		else if (line[0] != '#' && equals)
			LIST_ADD(
				arena, file,
				(struct key_line){.group = group,
						  .key = text_trim(arena, line,
								   (size_t)(equals - line), BLANKS),
						  .value = text_trim(arena, equals + 1,
								     strlen(equals + 1), BLANKS)});
	}
	return file;
}

const struct key_line *key_file_find(const key_file *file, const char *group, const char *key)
{
	for (size_t i = file->count; i-- > 0;)
		if (text_equal(file->items[i].key, key) && text_equal(file->items[i].group, group))
			return &file->items[i];
	return NULL;
}

const char *key_file_get(const key_file *file, const char *group, const char *key)
{
	const struct key_line *line = key_file_find(file, group, key);

	return line ? line->value : NULL;
}

const char *key_file_unescape(struct arena *arena, const char *value)
{
	static const char letters[] = "sntr\\";
	char *plain = arena_alloc(arena, strlen(value) + 1);

	for (char *end = plain; *value; value++) {
		const char *letter =
			value[0] == '\\' && value[1] ? strchr(letters, value[1]) : NULL;

		if (letter)
			*end++ = " \n\t\r\\"[letter - letters];
		else
			*end++ = *value;
		value += letter != NULL;
	}
	return plain;
}
