/* The marks in an index hold no content, so they are merged path by path and cause no conflict. */
#include <stdlib.h>
#include <string.h>

#include "base/beneath.h"
#include "base/path.h"
#include "base/text.h"
#include "repo/merger.h"

/* The entries that INTO's checkout of that name has by now; NULL if there is no such checkout. */
static const text_list *final_entries(const struct merger *merger, const char *name)
{
	const struct checkout *checkout = repo_checkout_of(merger->request->into, name);

	LIST_EACH(change, merger->checkouts)
		if (change->verdict != VERDICT_CONFLICT && text_equal(change->new->name, name))
			checkout = change->new;
	return checkout ? &checkout->entries : NULL;
}

/* Those CANDIDATES that name none of the ENTRIES, however git spells or extends their paths. */
static text_list find_free(struct arena *arena, text_list candidates, const text_list *entries)
{
	text_list found = {0};

	LIST_EACH(candidate, candidates) {
		const char *path = repo_entry_path(*candidate);
		bool is_free =
			*path &&
			text_equal(path_clean(arena, arena_format(arena, "/%s", path)) + 1, path);

		for (size_t i = 0; is_free && i < entries->count; i++) {
			const char *other = repo_entry_path(entries->items[i]);

			is_free = !beneath_rest(other, path) && !beneath_rest(path, other);
		}
		if (is_free)
			LIST_ADD(arena, found, *candidate);
	}
	return found;
}

/* Without a work tree, git makes such entries only by a reset to a tree that lacks them. */
static int mark_intended(struct merger *merger, const char *name, const text_list *entries)
{
	const struct repo repo = repo_in_checkout(merger->request->into, name);
	const bool is_sha1 =
		strcspn(strchr(entries->items[0], ' ') + 1, " ") == strlen(GIT_EMPTY_TREE_SHA1);
	struct git_talk talk = {
		.words = GIT_WORDS("reset", "--quiet", "--intent-to-add", "--pathspec-from-file=-",
				   "--pathspec-file-nul",
				   is_sha1 ? GIT_EMPTY_TREE_SHA1 : GIT_EMPTY_TREE_SHA256, "--"),
		.has_nuls = true};

	LIST_EACH(entry, *entries)
		LIST_ADD(merger->arena, talk.input,
			 arena_format(merger->arena, ":(literal)%s", repo_entry_path(*entry)));
	return git_talk(&repo, talk, NULL, merger->err);
}

static int merge_intended(struct merger *merger, const struct checkout *new, const text_list *base,
			  const text_list *entries)
{
	struct arena *arena = merger->arena;
	const text_list removed =
		find_free(arena, repo_entries_only_in(arena, base, &new->intended), entries);
	const text_list added =
		find_free(arena, repo_entries_only_in(arena, &new->intended, base), entries);

	TRY(merger_set_index(merger, new->name, &removed, &added));
	return added.count ? mark_intended(merger, new->name, &added) : 0;
}

static int compare_paths(const void *left, const void *right)
{
	return strcmp(repo_entry_path(*(const char *const *)left),
		      repo_entry_path(*(const char *const *)right));
}

/* The letter that the CHECKOUT has for the path of ENTRY, or else the FALLBACK. */
static char letter_in(const struct checkout *checkout, const char *entry, char fallback)
{
	const text_list *all = &checkout->entries;
	const char *const *found =
		all->count ? bsearch(&entry, all->items, all->count, sizeof(entry), compare_paths)
			   : NULL;

	if (found)
		return **found;
	return fallback;
}

static int merge_letters(struct merger *merger, const struct checkout *new,
			 const struct checkout *base, const text_list *entries)
{
	const struct checkout *old = repo_checkout_of(merger->request->into, new->name);
	text_list present = {0};
	text_list wanted = {0};

	if (!old)
		return 0;
	LIST_EACH(entry, *entries) {
		const char was = letter_in(base, *entry, 'H');
		const char letter =
			letter_in(letter_in(new, *entry, was) == was ? old : new, *entry, **entry);

		/* Git cannot mark a path that has a conflict. */
		if (letter == **entry || repo_entry_path(*entry)[-2] != '0')
			continue;
		LIST_ADD(merger->arena, present, *entry);
		LIST_ADD(merger->arena, wanted,
			 arena_format(merger->arena, "%c%s", letter, *entry + 1));
	}
	return merger_set_index(merger, new->name, &present, &wanted);
}

int merger_set_marks(struct merger *merger, const struct checkout *new)
{
	const struct checkout *base = repo_checkout_of(merger->request->base, new->name);
	const text_list *entries = final_entries(merger, new->name);

	if (!entries)
		return 0;
	/* A stage's base has newer values than entries once the stage has caught up. */
	if (base && text_equal(base->value.index, merger_base_of(merger, new->name).index))
		TRY(merge_letters(merger, new, base, entries));
	return merge_intended(merger, new, base ? &base->intended : &(text_list){0}, entries);
}
