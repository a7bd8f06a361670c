/* Asking git which files of a checkout are ignored. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/checkout/run.h"
#include "repo/git.h"
#include "run/launcher.h"

enum {
	LARGEST_TEMPLATE = 1 << 20
};

int checkout_ask_ignored(const struct checkout *checkout, const text_list *excludes,
			 const char *const *more, text_list *paths, struct error *err)
{
	struct arena *arena = checkout->arena;
	const struct run_record *run = &checkout->run;
	struct repo repo = {.arena = arena,
			    .path = run->git_directory,
			    .checkout = run->worktree,
			    .work_tree = run->top,
			    .borrowed = *excludes,
			    .is_copy = true,
			    .is_bounded = true};
	text_list words =
		text_split(arena, "ls-files -z --others --ignored --exclude-standard", " ");

	if (!run->git_directory)
		return 0;
	LIST_EACH(path, *excludes)
		LIST_ADD(arena, words, arena_format(arena, "--exclude-from=%s", *path));
	for (; *more; more++)
		LIST_ADD(arena, words, *more);
	return git_talk(&repo, (struct git_talk){.words = words.items, .has_nuls = true}, paths,
			err);
}

/* Those of the relative PATHS that git ignores, sorted. Returns false if it cannot tell. */
static bool pick_ignored(const struct checkout *checkout, const text_list *paths,
			 text_list *ignored)
{
	text_list words = {0};
	struct error unused;

	LIST_EACH(path, *paths)
		LIST_ADD(checkout->arena, words,
			 arena_format(checkout->arena, ":(literal)%s", *path));
	if (words.count > 0 && checkout_ask_ignored(checkout, &checkout->sought.excludes,
						    words.items, ignored, &unused) < 0)
		return false;
	text_sort(ignored);
	return true;
}

/*
 * A file counts as ignored until it changes, so that a command gains nothing by editing .gitignore
 * or the index. If git cannot tell, they all do, for this launch.
 */
text_list checkout_find_ignored(const struct policy *policy, const struct plan *plan,
				struct facts *facts, const struct sought_files *sought)
{
	struct checkout *checkout = checkout_to_fill(facts);
	struct arena *arena = &facts->arena;
	LIST(struct inventory_entry *) entries = {0};
	text_list paths = {0};
	text_list asked = {0};
	text_list ignored = {0};
	text_list found = {0};

	checkout_locate(checkout, facts, policy, plan, false);
	if (!checkout->run.git_directory)
		return found;
	checkout->sought = *sought;
	checkout_survey(checkout);
	LIST_EACH(directory, checkout->before.directories)
		INVENTORY_EACH(entry, *directory) {
			if ((*directory)->is_bulk || !S_ISREG(entry->mode) ||
			    !checkout_has_name(&sought->names, inventory_name(entry)))
				continue;

			const char *path = inventory_path(arena, *directory, entry);

			LIST_ADD(arena, entries, entry);
			LIST_ADD(arena, paths, path);
			if (!(entry->marks & MARK_IGNORED))
				LIST_ADD(arena, asked, path);
		}

	const bool is_unsure = !pick_ignored(checkout, &asked, &ignored);

	for (size_t i = 0; i < paths.count; i++) {
		if (text_search(&ignored, paths.items[i])) {
			entries.items[i]->marks |= MARK_IGNORED;
			checkout->before.is_unsaved = true;
		}
		if (is_unsure || entries.items[i]->marks & MARK_IGNORED)
			LIST_ADD(arena, found, path_join(arena, checkout->run.top, paths.items[i]));
	}
	return found;
}

static bool have_same_text(const struct checkout *checkout, const char *one, const char *other)
{
	const char *paths[] = {one, other};
	const char *texts[2];
	size_t sizes[2];

	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		AUTO_CLOSE int file = inventory_open(checkout->top, paths[i], O_RDONLY);

		texts[i] = fd_read_all(checkout->arena, file, LARGEST_TEMPLATE, &sizes[i]);
		if (!texts[i])
			return false;
	}
	return sizes[0] == sizes[1] && memcmp(texts[0], texts[1], sizes[0]) == 0;
}

/* The files beside PATH that have a sought name and its text. It is among them. */
static text_list list_twins(const struct checkout *checkout, const char *path)
{
	const char *parent = beneath_parent(checkout->arena, path);
	AUTO_CLOSE int directory = inventory_open(checkout->top, parent, O_PATH | O_DIRECTORY);
	const text_list names = fd_list_directory(checkout->arena, directory, ".", "");
	text_list twins = {0};

	LIST_ADD(checkout->arena, twins, path);
	LIST_EACH(name, names) {
		const char *other = beneath_join(checkout->arena, parent, *name);

		if (checkout_has_name(&checkout->sought.names, *name) && !text_equal(other, path) &&
		    have_same_text(checkout, path, other))
			LIST_ADD(checkout->arena, twins, other);
	}
	return twins;
}

int checkout_tell_of_ignored(struct launcher *launcher, const text_list *paths, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	struct checkout watched = *checkout(&launcher->launch->facts);
	text_list found = {0};

	watched.arena = &arena;
	LIST_EACH(path, *paths) {
		const char *whole = path_join(&arena, watched.run.top, *path);

		if (text_find(&found, whole))
			continue;

		const text_list twins = list_twins(&watched, *path);
		text_list ignored = {0};

		if (!pick_ignored(&watched, &twins, &ignored) || ignored.count == twins.count)
			LIST_ADD(&arena, found, whole);
	}
	return found.count > 0 ? watched.sought.hear(launcher, &found, err) : 0;
}
