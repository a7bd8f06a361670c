/* The files and directories on the list. */
#include "feature/git/list.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/param.h>

#include "base/beneath.h"
#include "base/text.h"

struct row {
	/* With spaces between them. In one that has a slash, a "*" matches slashes too. */
	const char *patterns;
	struct git_entry entry;
};

/* clang-format off */
#define ROW(names, ...) {.patterns = (names), .entry = {.kind = __VA_ARGS__}}
/* clang-format on */

/*
 * A submodule's name may have slashes, so any directory beneath "modules" may be taken for a git
 * directory one day. These hold wherever they could, and in any letter case.
 */
static const struct row strict_files[] = {
	ROW("hooks/*.sample", GIT_NOTE, .is_only_new = true),
	ROW("hooks hooks/*", GIT_HOOK),
	ROW("objects/info/*alternates info/attributes info/grafts " GIT_OWN_FOLDER, GIT_REFUSED),
	ROW("objects/maintenance.lock", GIT_BUSY, .is_shared = true),
	ROW("config", GIT_VALUE, .content = CONTENT_SETTINGS, .is_shared = true),
	ROW("config.worktree", GIT_VALUE, .content = CONTENT_SETTINGS),
	ROW("commondir", GIT_NOTE, .content = CONTENT_COMMONDIR, .is_only_new = true),
	ROW("gitdir", GIT_NOTE, .is_only_new = true),
	ROW("index", GIT_VALUE, .content = CONTENT_INDEX),
	ROW("sharedindex.*", GIT_OBJECT, .content = CONTENT_INDEX),
	ROW("rebase-merge/git-rebase-todo sequencer/todo", GIT_NOTE, .content = CONTENT_TODO),
	ROW("rebase-merge/strategy sequencer/opts", GIT_NOTE, .content = CONTENT_STRATEGY),
	ROW("rebase-apply/apply-opt", GIT_NOTE, .content = CONTENT_APPLY_OPTIONS),
	/* Git would copy the files that it names, wherever they are, into rr-cache. */
	ROW("MERGE_RR", GIT_DROPPED),
};

static const struct row files[] = {
	ROW("*.lock */*.lock", GIT_DRAFT),
	ROW("logs/refs/*", GIT_LOG, .is_shared = true),
	ROW("logs/*", GIT_LOG),
	/* With reftables, it is a file that keeps older gits away. */
	ROW("refs/heads", GIT_NOTE, .is_only_new = true),
	ROW("refs/*", GIT_VALUE, .content = CONTENT_REF, .is_shared = true),
	ROW("packed-refs shallow reftable/tables.list", GIT_VALUE, .is_shared = true),
	ROW("HEAD", GIT_VALUE, .content = CONTENT_HEAD),
	ROW("objects/*tmp* objects/incoming-* objects/pack/*.keep objects/info/packs_* info/refs_* "
	    "objects/bitmap-ref-tips_* info/sed?????? info/.*.sw? info/*~ "
	    "reftable/*.ref.* reftable/*.temp.* packed-refs.new shallow_* sharedindex_* index.* gc.pid "
	    "gc.log t?????? sed?????? tmp* .*.sw? .#* #*# *~ 4913",
	    GIT_DRAFT),
	ROW("objects/?\?/* objects/pack/*.pack objects/pack/*.idx objects/pack/*.mtimes lfs/objects/*",
	    GIT_OBJECT, .is_shared = true),
	ROW("reftable/*.ref reftable/*.log", GIT_TABLE, .is_shared = true),
	ROW("objects/pack/*.promisor info/exclude", GIT_KEPT, .is_shared = true),
	ROW("info/sparse-checkout", GIT_KEPT),
	ROW("objects/pack/* objects/info/* info/refs", GIT_DROPPED, .is_shared = true),
	ROW("description locked", GIT_NOTE, .is_only_new = true),
	ROW("lfs/* rr-cache/* lost-found/* opencode", GIT_NOTE, .is_shared = true),
	/* The first are such as MERGE_HEAD and COMMIT_EDITMSG. */
	ROW("[A-Z]*_[A-Z]* rebase-merge/* rebase-apply/* sequencer/* *.patch *.diff rebased-patches",
	    GIT_NOTE),
};

static const struct row directories[] = {
	ROW("objects objects/info objects/pack refs refs/heads refs/tags info hooks branches reftable "
	    "logs modules worktrees lfs rr-cache",
	    GIT_FIXED_FOLDER, .is_shared = true),
	ROW("objects/?? objects/info/commit-graphs objects/tmp_objdir-* objects/incoming-* refs/* "
	    "logs/* lfs/* rr-cache/* lost-found lost-found/*",
	    GIT_FOLDER, .is_shared = true),
	ROW("rebase-merge rebase-apply sequencer NOTES_MERGE_WORKTREE NOTES_MERGE_WORKTREE/*",
	    GIT_FOLDER),
};

static bool matches(const struct row *row, const char *path, int flags)
{
	for (const char *next = row->patterns; *next; next += *next == ' ') {
		const size_t length = strcspn(next, " ");
		char pattern[40] = "";

		memcpy(pattern, next, MIN(length, sizeof(pattern) - 1));
		if (fnmatch(pattern, path, flags | (strchr(pattern, '/') ? 0 : FNM_PATHNAME)) == 0)
			return true;
		next += length;
	}
	return false;
}

static const char *after_name(const char *path)
{
	const char *slash = strchr(path, '/');

	return slash ? slash + 1 : NULL;
}

/* The ends of PATH that could be a path within one git directory, the longest first. */
static text_list readings_of(struct arena *arena, const char *path)
{
	const char *linked = text_after(path, "worktrees/");
	const char *rest = linked ? after_name(linked) : path;
	const char *module = rest ? text_after(rest, "modules/") : NULL;
	text_list readings = {0};

	if (rest && !module)
		LIST_ADD(arena, readings, rest);
	while (module && (module = after_name(module)))
		LIST_ADD(arena, readings, module);
	return readings;
}

static struct git_entry with_owner(struct arena *arena, struct git_entry entry, const char *path,
				   const char *reading)
{
	entry.owner = arena_copy(arena, path, reading == path ? 0 : (size_t)(reading - path - 1));
	return entry;
}

struct git_entry list_find_file(struct arena *arena, const char *path)
{
	const text_list readings = readings_of(arena, path);

	for (size_t i = 0; i < COUNT_OF(strict_files); i++)
		LIST_EACH(reading, readings)
			if (matches(&strict_files[i], *reading, FNM_CASEFOLD))
				return with_owner(arena, strict_files[i].entry, path, *reading);
	LIST_EACH(reading, readings)
		for (size_t i = 0; i < COUNT_OF(files); i++)
			if (matches(&files[i], *reading, 0))
				return with_owner(arena, files[i].entry, path, *reading);
	return (struct git_entry){.owner = ""};
}

struct git_entry list_find_directory(struct arena *arena, const char *path)
{
	const text_list readings = readings_of(arena, path);
	const char *linked = text_after(path, "worktrees/");
	const char *rest = linked ? after_name(linked) : path;

	LIST_EACH(reading, readings)
		for (size_t i = 0; i < COUNT_OF(directories); i++)
			if (matches(&directories[i], *reading, 0))
				return with_owner(arena, directories[i].entry, path, *reading);
	if (!rest || text_after(rest, "modules/"))
		return (struct git_entry){.kind = GIT_REPOSITORY, .owner = path};
	return (struct git_entry){.owner = ""};
}

const char *list_checkout_of(struct arena *arena, const char *owner)
{
	while (*owner && !text_equal(beneath_name(beneath_parent(arena, owner)), "worktrees"))
		owner = beneath_parent(arena, owner);
	return owner;
}
