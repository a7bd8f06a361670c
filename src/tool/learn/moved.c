/* Finds the places of the home that links and variables have put elsewhere. */
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "probe/moved.h"
#include "probe/resolve.h"
#include "tool/learn/lesson.h"

static void add_if_elsewhere(struct arena *arena, text_list *paths, const char *path,
			     const char *usual)
{
	const struct host_path found = resolve_path(arena, path);

	if (!found.error && !text_equal(found.path, usual) && !text_after(found.path, "/dev/"))
		text_add_new(arena, paths, found.path);
}

/* Where else the things are that NAME in the home usually has. */
static text_list find(struct arena *arena, const char *home, const char *name, bool takes_parts)
{
	const char *usual = path_join(arena, home, name);
	const text_list moved = moved_by_variables(arena, name, takes_parts);
	text_list paths = {0};

	add_if_elsewhere(arena, &paths, usual, usual);
	LIST_EACH(path, moved)
		add_if_elsewhere(arena, &paths, *path, usual);
	return paths;
}

static void add_stores(struct arena *arena, struct places *places, const text_list *usuals)
{
	LIST_EACH(usual, *usuals) {
		const text_list paths = find(arena, places->home, *usual + strlen("~/"), true);

		LIST_EACH(path, paths)
			if (!places_is_always_mixed(places, *path) &&
			    !places_is_settings(places, *path))
				LIST_ADD(arena, places->moved_stores,
					 (struct moved_store){.usual = *usual, .path = *path});
	}
}

void moved_find(struct arena *arena, struct places *places)
{
	const text_list mixed = text_split(arena, PLACES_OF_PROGRAMS "|" PLACES_OF_DATA, "|");

	LIST_EACH(name, mixed) {
		const text_list paths = find(arena, places->home, *name, false);

		LIST_EACH(path, paths)
			LIST_ADD(arena, places->moved_mixed, *path);
	}
	add_stores(arena, places, &places->credentials);
	add_stores(arena, places, &places->settings);
}
