#include "repo/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/text.h"

#define WORKTREES "worktrees"

const char *const repo_operation_refs[] = {"CHERRY_PICK_HEAD",	  "REVERT_HEAD",
					   "MERGE_AUTOSTASH",	  "BISECT_HEAD",
					   "BISECT_EXPECTED_REV", NULL};

static const struct {
	const char *names;
	enum repo_part part;
} parts[] = {
	{.names = "objects", .part = PART_OBJECTS},
	{.names = "HEAD packed-refs refs logs reftable shallow", .part = PART_REFS},
	{.names = "index", .part = PART_INDEX},
	{.names =
		 "MERGE_HEAD MERGE_MODE MERGE_MSG SQUASH_MSG rebase-merge rebase-apply sequencer BISECT_LOG "
		 "BISECT_START BISECT_TERMS BISECT_NAMES BISECT_ANCESTORS_OK BISECT_FIRST_PARENT",
	 .part = PART_OPERATION},
	{.names =
		 "ORIG_HEAD FETCH_HEAD REBASE_HEAD AUTO_MERGE MERGE_RR COMMIT_EDITMSG TAG_EDITMSG gc.log",
	 .part = PART_NOTE},
};

static bool has_part(int top, const char *path, const char *name, unsigned int type)
{
	AUTO_ARENA struct arena arena = {0};
	const unsigned int found = beneath_type(top, beneath_join(&arena, path, name));

	return found == type || S_ISLNK(found);
}

bool repo_is_at(int top, const char *path)
{
	return has_part(top, path, "HEAD", S_IFREG) && has_part(top, path, "refs", S_IFDIR) &&
	       has_part(top, path, "objects", S_IFDIR);
}

static bool has_name(const char *names, const char *name, size_t length)
{
	for (const char *at = names; *at; at += *at == ' ') {
		const size_t own = strcspn(at, " ");

		if (own == length && memcmp(at, name, length) == 0)
			return true;
		at += own;
	}
	return false;
}

enum repo_part repo_part_of(const char *path)
{
	const char *linked = text_after(path, WORKTREES "/");
	const char *slash = linked ? strchr(linked, '/') : NULL;
	const char *own = slash ? slash + 1 : path;
	const size_t length = strcspn(own, "/");
	enum repo_part part = PART_OTHER;

	for (size_t i = 0; i < COUNT_OF(parts); i++)
		if (has_name(parts[i].names, own, length))
			part = parts[i].part;
	for (const char *const *ref = repo_operation_refs; *ref; ref++)
		if (has_name(*ref, own, length))
			part = PART_REFS;
	if ((part || !own[length]) && fnmatch("@(*.lock|gc.pid)", own, FNM_EXTMATCH) == 0)
		return PART_LOCK;
	if (fnmatch("sharedindex.*", own, FNM_PATHNAME) == 0)
		return PART_INDEX;
	if (slash && text_equal(own, "commondir"))
		return PART_REFS;
	return text_equal(path, "info/refs") ? PART_NOTE : part;
}

bool repo_registers_worktree(const char *path)
{
	return text_equal(path, WORKTREES) || fnmatch(WORKTREES "/*", path, FNM_PATHNAME) == 0 ||
	       fnmatch(WORKTREES "/*/gitdir", path, FNM_PATHNAME) == 0;
}

text_list repo_list_checkouts(struct arena *arena, int directory)
{
	text_list names = beneath_list(arena, directory, WORKTREES);
	text_list checkouts = {0};

	text_sort(&names);
	LIST_ADD(arena, checkouts, "");
	LIST_EACH(name, names)
		if (S_ISDIR(beneath_type(directory, beneath_join(arena, WORKTREES, *name))))
			LIST_ADD(arena, checkouts, beneath_join(arena, WORKTREES, *name));
	return checkouts;
}

static void add_possible_names(struct arena *arena, text_list *names)
{
	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		const text_list each = text_split(arena, parts[i].names, " ");

		LIST_EACH(name, each)
			LIST_ADD(arena, *names, *name);
	}
	for (const char *const *ref = repo_operation_refs; *ref; ref++)
		LIST_ADD(arena, *names, *ref);
}

text_list repo_list_entries(struct arena *arena, int directory, bool is_every)
{
	const text_list checkouts = repo_list_checkouts(arena, directory);
	text_list entries = {0};

	LIST_EACH(checkout, checkouts) {
		text_list names = beneath_list(arena, directory, *checkout);

		if (is_every)
			add_possible_names(arena, &names);
		text_sort(&names);
		LIST_EACH(name, names) {
			const char *path = beneath_join(arena, *checkout, *name);

			if (repo_part_of(path) > PART_OBJECTS &&
			    (name == names.items || !text_equal(*name, name[-1])))
				LIST_ADD(arena, entries, path);
		}
	}
	return entries;
}

/* NOLINTNEXTLINE(misc-no-recursion): the length of a path bounds it. */
int repo_walk(struct repo_walk *walk, int directory, const char *path, struct error *err)
{
	if (strlen(path) >= PATH_MAX)
		return error_set(err, ENAMETOOLONG, "a path in the repository is too long: %s",
				 path);

	const unsigned int type =
		repo_part_of(path) == PART_LOCK ? 0 : beneath_type(directory, path);

	if (S_ISREG(type) || S_ISLNK(type))
		LIST_ADD(walk->arena, walk->files, path);
	if (S_ISLNK(type))
		LIST_ADD(walk->arena, walk->links, path);
	if (!S_ISDIR(type))
		return 0;

	text_list names = beneath_list(walk->arena, directory, path);

	if (errno && errno != ENOENT)
		return error_errno(err, "cannot list %s in the repository", path);
	text_sort(&names);
	LIST_ADD(walk->arena, walk->directories, path);
	LIST_EACH(name, names)
		TRY(repo_walk(walk, directory, beneath_join(walk->arena, path, *name), err));
	return 0;
}

int repo_walk_entries(struct repo_walk *walk, int directory, struct error *err)
{
	const text_list entries = repo_list_entries(walk->arena, directory, false);

	LIST_EACH(entry, entries)
		TRY(repo_walk(walk, directory, *entry, err));
	return 0;
}

const char *repo_linked_ref(struct arena *arena, int directory, const char *path)
{
	const char *text = beneath_read_link(arena, directory, path);

	return text && text_after(text, "refs/") ? text : NULL;
}

text_list repo_list_links(struct arena *arena, int directory)
{
	const text_list places = beneath_list(arena, directory, "objects");
	struct repo_walk walk = {.arena = arena};
	text_list links = {0};
	struct error ignored;

	if (S_ISLNK(beneath_type(directory, "objects")))
		LIST_ADD(arena, links, "objects");
	LIST_EACH(place, places)
		if (S_ISLNK(beneath_type(directory, beneath_join(arena, "objects", *place))))
			LIST_ADD(arena, links, beneath_join(arena, "objects", *place));
	repo_walk_entries(&walk, directory, &ignored);
	LIST_EACH(path, walk.links)
		if (!repo_linked_ref(arena, directory, *path))
			LIST_ADD(arena, links, *path);
	return links;
}

text_list repo_list_objects(struct arena *arena, int directory)
{
	const text_list places = beneath_list(arena, directory, "objects");
	text_list objects = {0};

	LIST_EACH(place, places) {
		const bool has_packs = text_equal(*place, "pack");

		if (!has_packs && fnmatch("[0-9a-f][0-9a-f]", *place, 0) != 0)
			continue;

		const char *path = beneath_join(arena, "objects", *place);
		const text_list names = beneath_list(arena, directory, path);

		LIST_EACH(name, names)
			if (has_packs ? fnmatch("[!.]*.@(pack|idx)", *name, FNM_EXTMATCH) == 0
				      : !(*name)[strspn(*name, "0123456789abcdef")])
				LIST_ADD(arena, objects, beneath_join(arena, path, *name));
	}
	return objects;
}

bool repo_uses_sha256(const char *settings)
{
	const char *key = settings ? strcasestr(settings, "objectformat") : NULL;

	return key && memmem(key, strcspn(key, "\n"), "sha256", strlen("sha256"));
}
