/* The repositories inside a checkout. The host's git enters them, and obeys their settings. */
#include <fnmatch.h>
#include <string.h>

#include "base/beneath.h"
#include "base/path.h"
#include "base/sort.h"
#include "base/text.h"
#include "feature/checkout/run.h"
#include "feature/git/git.h"

/* The parts of a git directory that can make git run a program. */
#define ARMS                                                                                       \
	"@(config|config.worktree|commondir|hooks|modules|worktrees|fortify|info|index|sharedindex.*|rebase-*|sequencer)"

static int compare_paths(const void *left, const void *right)
{
	return path_compare(*(const char *const *)left, *(const char *const *)right);
}

static bool is_dot_git(const char *name)
{
	return *name == '.' && strcasecmp(name, ".git") == 0;
}

text_list checkout_list_repositories(const struct checkout *checkout,
				     const struct inventory *inventory)
{
	struct arena *arena = checkout->arena;
	text_list paths = {0};

	LIST_EACH(each, inventory->directories) {
		const char *path = inventory_name(&(*each)->self);
		const bool is_top = !*path && checkout->run.git_directory;

		if ((*each)->is_git && !is_top && !is_dot_git(beneath_name(path)))
			LIST_ADD(arena, paths, path);
		INVENTORY_EACH(entry, *each)
			if (is_dot_git(inventory_name(entry)) &&
			    !(is_top && text_equal(inventory_name(entry), ".git")))
				LIST_ADD(arena, paths, inventory_path(arena, *each, entry));
	}
	LIST_SORT(paths, compare_paths);
	return paths;
}

bool checkout_is_guarded(const struct checkout *checkout, const char *path)
{
	return beneath_any(path, &checkout->run.guarded);
}

static bool is_armed_anew(const inventory_changes *changes, size_t first, const char *path)
{
	for (size_t i = first; i < changes->count; i++) {
		const char *rest = beneath_rest(changes->items[i].path, path);

		if (!rest)
			break;
		if (!*rest ||
		    fnmatch(ARMS, rest, FNM_EXTMATCH | FNM_CASEFOLD | FNM_LEADING_DIR) == 0)
			return true;
	}
	return false;
}

/* Such as the directory of a linked worktree. It is disarmed with the one around it. */
static bool is_part_of_another(struct arena *arena, const struct git_surroundings *known,
			       const char *path)
{
	LIST_EACH(directory, known->directories) {
		const char *rest = path_beneath(path, *directory);

		if (rest && list_find_directory(arena, rest).kind == GIT_REPOSITORY && *rest)
			return true;
	}
	return false;
}

void checkout_note_nested(struct checkout *checkout)
{
	struct arena *arena = checkout->arena;
	const text_list paths = checkout_list_repositories(checkout, &checkout->before);

	LIST_EACH(path, paths) {
		const char *file = beneath_join(arena, *path, "config");
		const char *text = beneath_read(arena, checkout->top, file, LARGEST_GIT_FILE, NULL);

		if (text)
			LIST_ADD(arena, checkout->settings,
				 (struct git_settings){
					 .path = path_join(arena, checkout->run.top, file),
					 .text = text});
	}
}

void checkout_disarm_nested(struct checkout *checkout, text_list *lines)
{
	struct arena *arena = checkout->arena;
	const inventory_changes changes =
		inventory_compare(arena, &checkout->before, &checkout->after);

	if (changes.count == 0)
		return;

	const text_list before = checkout_list_repositories(checkout, &checkout->before);
	const text_list after = checkout_list_repositories(checkout, &checkout->after);
	const char *outer = NULL;
	text_list appeared = {0};
	text_list changed = {0};
	size_t first = 0;

	struct git_surroundings known = {.earlier = checkout->settings};

	if (checkout->run.git_directory)
		LIST_ADD(arena, known.directories, checkout->run.git_directory);
	LIST_EACH(path, after)
		if (inventory_find(&checkout->after, *path))
			LIST_ADD(arena, known.directories,
				 path_join(arena, checkout->run.top, *path));
	LIST_EACH(change, changes)
		LIST_ADD(arena, changed, path_join(arena, checkout->run.top, change->path));
	LIST_EACH(path, after) {
		const bool is_new = !before.count || !bsearch(path, before.items, before.count,
							      sizeof(*path), compare_paths);

		while (first < changes.count && path_compare(changes.items[first].path, *path) < 0)
			first++;
		if (checkout_is_guarded(checkout, *path) ||
		    is_part_of_another(arena, &known, path_join(arena, checkout->run.top, *path)) ||
		    (!is_new && !is_armed_anew(&changes, first, *path)))
			continue;

		const bool is_entry = is_dot_git(beneath_name(*path));

		known.changed = is_new ? NULL : &changed;
		if (checkout->run.disarms)
			git_disarm(arena,
				   path_join(arena, checkout->run.top,
					     is_entry ? beneath_parent(arena, *path) : *path),
				   &known, lines);
		/* A worktree or a submodule is a part of its repository. */
		if (is_new && inventory_find(&checkout->after, *path) &&
		    !(outer && beneath_rest(*path, outer))) {
			outer = *path;
			LIST_ADD(arena, appeared, path_join(arena, checkout->run.top, *path));
		}
	}
	if (appeared.count > 0 && checkout->run.disarms)
		LIST_ADD(arena, *lines,
			 arena_format(arena, "new %s: %s",
				      appeared.count > 1 ? "repositories" : "repository",
				      checkout_name_some(arena, &appeared)));
}
