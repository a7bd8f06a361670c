#include "feature/desktop/application/names.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "policy/bus.h"

#define NAME_BYTES TEXT_LETTERS TEXT_DIGITS "_"

enum {
	SHORTEST_STEM = 3,
	LONGEST_DOMAIN = 3,
	MOST_NAMES = 16,
};

/* TEXT starts as a name does. The stem of transmission-gtk is "transmission". */
static const char *own_name_at(struct arena *arena, const char *text, const char *stem)
{
	const size_t length = strlen(stem);
	const char *maker = text + strspn(text, TEXT_LETTERS) + 1;
	const char *dot = maker + strspn(maker, NAME_BYTES);

	if (*dot != '.' || strncasecmp(dot + 1, stem, length) != 0 ||
	    text_after(maker, "freedesktop."))
		return NULL;

	const char *end = dot + 1 + length;

	if (!*end || *end == '.')
		return arena_format(arena, "%.*s.*", (int)(end - text), text);
	/*
	 * The program fills in the rest at each start. The proxy has a wildcard only for whole
	 * parts, so the part before must be the application's alone: com.transmissionbt.
	 */
	if (*end == '_' && strncasecmp(maker, stem, length) == 0)
		return arena_format(arena, "%.*s.*", (int)(dot - text), text);
	return NULL;
}

text_list names_in_program(struct arena *arena, const char *command, const char *bytes, size_t size)
{
	const char *stem = arena_copy(arena, command, strcspn(command, "-_."));
	const char *end = bytes + size;
	text_list names = {0};
	struct error ignored;

	if (strlen(stem) < SHORTEST_STEM)
		return names;
	for (const char *dot = bytes;
	     names.count < MOST_NAMES && (dot = memchr(dot, '.', (size_t)(end - dot))); dot++) {
		const char *start = dot;

		while (start > bytes && dot - start < LONGEST_DOMAIN && start[-1] >= 'a' &&
		       start[-1] <= 'z')
			start--;

		const char *name = dot - start >= 2 && (start == bytes || !start[-1])
					   ? own_name_at(arena, start, stem)
					   : NULL;

		if (name && bus_check_name(name, &ignored) == 0)
			text_add_new(arena, &names, name);
	}
	return names;
}
