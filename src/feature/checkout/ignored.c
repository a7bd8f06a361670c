/* Asking git which files of a checkout are ignored. */
#include <fnmatch.h>

#include "base/beneath.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/checkout/run.h"
#include "repo/git.h"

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

static bool has_name(const struct inventory_entry *entry, const text_list *names)
{
	const char *name = inventory_name(entry);

	LIST_EACH(pattern, *names)
		if (*name == **pattern && S_ISREG(entry->mode) && fnmatch(*pattern, name, 0) == 0)
			return true;
	return false;
}

/*
 * A file counts as ignored until it changes, so that a command gains nothing by editing .gitignore
 * or the index. If git cannot tell, they all do, for this launch.
 */
text_list checkout_find_ignored(const struct policy *policy, const struct plan *plan,
				struct facts *facts, const text_list *names,
				const text_list *excludes)
{
	struct checkout *checkout = checkout_to_fill(facts);
	struct arena *arena = &facts->arena;
	LIST(struct inventory_entry *) entries = {0};
	text_list paths = {0};
	text_list asked = {0};
	text_list ignored = {0};
	text_list found = {0};
	struct error unused;

	checkout_locate(checkout, facts, policy, plan, false);
	if (!checkout->run.git_directory)
		return found;
	checkout_survey(checkout);
	LIST_EACH(directory, checkout->before.directories)
		INVENTORY_EACH(entry, *directory) {
			if ((*directory)->is_bulk || !has_name(entry, names))
				continue;

			const char *path = inventory_path(arena, *directory, entry);

			LIST_ADD(arena, entries, entry);
			LIST_ADD(arena, paths, path);
			if (!(entry->marks & MARK_IGNORED))
				LIST_ADD(arena, asked, arena_format(arena, ":(literal)%s", path));
		}

	const bool is_unsure =
		asked.count > 0 &&
		checkout_ask_ignored(checkout, excludes, asked.items, &ignored, &unused) < 0;

	text_sort(&ignored);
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
