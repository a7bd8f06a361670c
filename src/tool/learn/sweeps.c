/*
 * grep -r and tar go through all that a directory holds. Rules for each of those things would share
 * the home, or another directory of unrelated things, piece by piece.
 */
#include <fcntl.h>
#include <fnmatch.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "tool/learn/needs.h"

enum {
	SMALLEST_SWEEP = 3
};

/* A shell's * takes only the names without a dot, so each kind is counted by itself. */
static bool find_swept(struct arena *arena, const text_list *opened, const char *directory,
		       bool has_dot, text_list *swept)
{
	const text_list names = fd_list_directory(arena, AT_FDCWD, directory, "");
	const size_t before = swept->count;
	size_t total = 0;

	LIST_EACH(name, names) {
		if ((**name == '.') != has_dot)
			continue;

		const char *path = path_join(arena, directory, *name);

		total++;
		if (text_search(opened, path))
			LIST_ADD(arena, *swept, path);
	}
	if (swept->count - before < SMALLEST_SWEEP || (swept->count - before) * 2 <= total)
		swept->count = before;
	return swept->count > before;
}

text_list sweeps_drop(struct lesson *lesson, text_list *opened, need_list *reads)
{
	struct arena *arena = &lesson->arena;
	const struct places *places = &lesson->places;
	text_list swept = {0};
	text_list wholes = {0};
	const char *last = NULL;
	size_t kept = 0;

	text_sort(opened);
	LIST_EACH(path, *opened) {
		if (text_equal(*path, last) || !places_is_always_mixed(places, *path))
			continue;
		last = *path;

		const bool is_part = text_search(&swept, *path);
		const bool has_plain = find_swept(arena, opened, *path, false, &swept);

		if (!find_swept(arena, opened, *path, true, &swept) && !has_plain)
			continue;
		text_sort(&swept);
		if (is_part)
			continue;
		if (text_equal(*path, places->home))
			draft_omit(lesson, WHOLE_HOME);
		else if (text_equal(path_parent(arena, *path), places->home) &&
			 fnmatch("@(" PLACES_OF_DATA ")", path_name(*path), FNM_EXTMATCH) == 0)
			LIST_ADD(arena, wholes, *path);
		else
			draft_omit(lesson, "all of %s, which it went through",
				   draft_spell(lesson, *path));
	}
	LIST_EACH(need, *reads)
		if (need->is_run || !path_is_under_any(&swept, need->path, "/"))
			reads->items[kept++] = *need;
	reads->count = kept;
	return wholes;
}
