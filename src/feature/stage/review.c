#include "feature/stage/review.h"

#include <fnmatch.h>
#include <sys/stat.h>

#include "base/fd.h"
#include "base/sort.h"
#include "base/text.h"

enum {
	LARGE_DIRECTORY = 100, /* In changes. */
};

static struct review_entry *add_entry(struct review *review, enum entry_kind kind,
				      const struct change *change, enum risk risk)
{
	struct review_entry *entry = arena_alloc(&review->arena, sizeof(*entry));

	*entry = (struct review_entry){.kind = kind, .change = change, .risk = risk};
	LIST_ADD(&review->arena, review->entries, entry);
	return entry;
}

static void put(struct review *review, struct review_entry *entry, const struct change *change,
		enum risk risk)
{
	review->entry_of[change - review->changes->all.items] = entry;
	entry->added += change->letter == 'A';
	entry->modified += change->letter == 'M' || change->letter == 'T';
	entry->deleted += change->letter == 'D';
	entry->risky += risk != RISK_NONE;
	if (S_ISREG(change->staged.mode) &&
	    __builtin_add_overflow(entry->bytes, change->staged.size, &entry->bytes))
		entry->bytes = INT64_MAX;
}

static void gather_commits(struct review *review, const struct review_request *request)
{
	const change_list *all = &review->changes->all;
	bool *explained = arena_alloc(&review->arena, all->count + 1);
	const struct change *git = NULL;
	struct review_entry *entry = NULL;

	commits_find(&review->arena, review->changes, request->with_patches, &review->commits,
		     explained);
	for (size_t i = 0; i < all->count; i++) {
		const struct change *change = &all->items[i];

		git = text_equal(change->path, ".git") ? change : git;
		if (!explained[i] || !request->shown[i])
			continue;
		entry = entry ? entry : add_entry(review, ENTRY_COMMITS, git, RISK_NONE);
		if (!change->is_conflict)
			put(review, entry, change, RISK_NONE);
	}
}

/* What a program fills, and nobody edits. */
static bool is_store(const struct change *directory)
{
	return fnmatch("@(node_modules|.venv|venv|site-packages)", beneath_name(directory->path),
		       FNM_EXTMATCH) == 0 ||
	       text_equal(directory->path + risk_git_prefix(directory->path), "/objects");
}

/* Each package has files that tools would run. Elsewhere a crowd must not hide one. */
static bool stands_out(const struct change *change, enum risk risk, const struct change *directory)
{
	return change->is_conflict || risk >= (is_store(directory) ? RISK_GIT_HISTORY : RISK_BUILD);
}

static int compare_entries(const void *left, const void *right)
{
	const struct review_entry *first = *(const struct review_entry *const *)left;
	const struct review_entry *second = *(const struct review_entry *const *)right;

	if (first->kind != second->kind)
		return (int)first->kind - (int)second->kind;
	if (first->risk != second->risk)
		return (int)second->risk - (int)first->risk;
	return (first->change > second->change) - (first->change < second->change);
}

static void gather_rest(struct review *review, const struct review_request *request)
{
	const change_list *all = &review->changes->all;
	size_t *waiting_before = arena_alloc(&review->arena, (all->count + 1) * sizeof(size_t));
	const struct change *large = NULL;
	struct review_entry *summary = NULL;

	for (size_t i = 0; i < all->count; i++)
		waiting_before[i + 1] =
			waiting_before[i] + (request->shown[i] && !review->entry_of[i] &&
					     change_is_listed(&all->items[i]));
	for (size_t i = 0; i < all->count; i++) {
		const struct change *change = &all->items[i];

		if (large && i >= large->end)
			large = NULL;
		if (!large && !request->is_in_full &&
		    waiting_before[change->end] - waiting_before[i] > LARGE_DIRECTORY &&
		    (change->is_implied || is_store(change))) {
			large = change;
			summary = NULL;
		}
		if (waiting_before[i + 1] == waiting_before[i])
			continue;

		const enum risk risk = risk_of(change, &request->tool_settings);

		if (!large || change == large || stands_out(change, risk, large)) {
			put(review,
			    add_entry(review, risk ? ENTRY_RISKY : ENTRY_PLAIN, change, risk),
			    change, risk);
			continue;
		}
		summary = summary ? summary : add_entry(review, ENTRY_SUMMARY, large, RISK_NONE);
		put(review, summary, change, risk);
	}
}

struct review review_make(const struct changes *changes, const struct review_request *request)
{
	struct review review = {.changes = changes, .commits.patches = -1};

	review.entry_of = arena_alloc(&review.arena, (changes->all.count + 1) * sizeof(void *));
	if (!request->is_in_full)
		gather_commits(&review, request);
	gather_rest(&review, request);
	LIST_SORT(review.entries, compare_entries);
	return review;
}

void review_free(struct review *review)
{
	fd_close(&review->commits.patches);
	arena_free(&review->arena);
}
