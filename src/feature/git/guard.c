#include "feature/git/guard.h"

#include <stddef.h>
#include <string.h>

#include "base/beneath.h"
#include "base/path.h"
#include "base/text.h"
#include "repo/layout.h"

/* clang-format off */
#define FIELD(name) {.key = #name, .offset = offsetof(struct git_guard, name)}
/* clang-format on */

static const struct {
	const char *key;
	size_t offset;
} lists[] = {FIELD(own),      FIELD(opened), FIELD(closed), FIELD(hidden),
	     FIELD(own_tops), FIELD(tops),   FIELD(guarded)};

static text_list *list_at(const struct git_guard *guard, size_t index)
{
	return (text_list *)((const char *)guard + lists[index].offset);
}

text_list guard_to_words(struct arena *arena, const struct git_guard *guard)
{
	text_list words = {0};

	LIST_ADD(arena, words, guard->is_work_tree ? "work_tree" : "git_directory");
	LIST_ADD(arena, words, guard->source);
	for (size_t i = 0; i < COUNT_OF(lists); i++)
		LIST_EACH(value, *list_at(guard, i)) {
			LIST_ADD(arena, words, lists[i].key);
			LIST_ADD(arena, words, *value);
		}
	return words;
}

struct git_guard guard_from_words(struct arena *arena, const text_list *words)
{
	struct git_guard guard = {.source = ""};

	if (words->count >= 2)
		guard = (struct git_guard){.is_work_tree = text_equal(words->items[0], "work_tree"),
					   .source = words->items[1]};
	for (size_t at = 2; at + 1 < words->count; at += 2)
		for (size_t i = 0; i < COUNT_OF(lists); i++)
			if (text_equal(words->items[at], lists[i].key))
				LIST_ADD(arena, *list_at(&guard, i), words->items[at + 1]);
	return guard;
}

bool guard_is_protected(const struct git_guard *guard)
{
	return text_find(&guard->closed, "");
}

bool guard_hides(const struct git_guard *guard, const char *path)
{
	return beneath_any(path, &guard->hidden);
}

bool guard_has_rule_beneath(const struct git_guard *guard, const char *path)
{
	LIST_EACH(rule, guard->closed)
		if (beneath_rest(*rule, path))
			return true;
	return false;
}

static struct git_entry find_free(bool is_directory)
{
	return (struct git_entry){
		.kind = is_directory ? GIT_FOLDER : GIT_NOTE, .owner = "", .is_free = true};
}

static struct git_entry find_in_work_tree(const char *path, bool is_directory)
{
	if (strcasecmp(beneath_name(path), ".git") != 0)
		return find_free(is_directory);
	return (struct git_entry){.kind = is_directory ? GIT_REFUSED : GIT_NOTE,
				  .content = CONTENT_GITFILE,
				  .owner = ""};
}

struct git_entry guard_find(struct arena *arena, const struct git_guard *guard, const char *path,
			    bool is_directory, guard_maker_test *is_made, const void *context)
{
	if (beneath_any(path, &guard->closed))
		return (struct git_entry){.kind = GIT_REFUSED, .owner = ""};
	if (beneath_any(path, &guard->opened))
		return find_free(is_directory);
	if (guard->is_work_tree)
		return find_in_work_tree(path, is_directory);

	struct git_entry entry =
		is_directory ? list_find_directory(arena, path) : list_find_file(arena, path);
	const char *checkout = list_checkout_of(arena, entry.owner);

	entry.is_new = *entry.owner && is_made(context, entry.owner);
	/* Git, when it removes one that it has made, takes no locks. */
	if (entry.is_new && entry.kind > GIT_NOTE)
		entry.kind = is_directory ? GIT_FOLDER : GIT_NOTE;
	if (entry.is_only_new && !entry.is_new)
		entry.kind = GIT_REFUSED;
	entry.is_foreign = !entry.is_new && !text_find(&guard->own, entry.owner) &&
			   (text_equal(checkout, entry.owner)
				    ? !entry.is_shared && entry.kind != GIT_REPOSITORY
				    : !text_find(&guard->own, checkout) &&
					      !(*checkout && is_made(context, checkout)));
	return entry;
}

struct git_change guard_change(struct arena *arena, const struct git_guard *guard, const char *path,
			       const struct git_entry *entry, struct bytes wanted)
{
	return (struct git_change){.path = entry->content == CONTENT_GITFILE
						   ? path_join(arena, guard->source, path)
						   : path,
				   .content = entry->content,
				   .wanted = wanted,
				   .is_new = entry->is_new,
				   .base = "",
				   .present = "",
				   .tops = guard->tops,
				   .guarded = guard->guarded};
}

bool guard_uses_sha256(struct arena *arena, int top, const char *owner)
{
	if (*owner && text_equal(list_checkout_of(arena, owner), owner))
		owner = beneath_parent(arena, beneath_parent(arena, owner));
	return repo_uses_sha256(beneath_read(arena, top, beneath_join(arena, owner, "config"),
					     LARGEST_GIT_FILE, NULL));
}
