/* Setting a checkout's HEAD, index and unfinished operation. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/text.h"
#include "repo/layout.h"
#include "repo/merger.h"

static int write_line(struct arena *arena, int directory, const char *name, const char *text)
{
	unlinkat(directory, name, 0);
	return beneath_write(directory, name, arena_format(arena, "%s\n", text), strlen(text) + 1);
}

int merger_make_checkout(struct merger *merger, const struct checkout_change *change)
{
	struct arena *arena = merger->arena;
	const struct checkout *new = change->new;
	AUTO_CLOSE int from = fd_open_exact(merger->request->from->repo.path, O_PATH);
	AUTO_CLOSE int into = fd_open_exact(merger->request->into->repo.path, O_PATH);
	const bool has_tables = beneath_type(into, "reftable");
	const char *head = has_tables ? VALUE_SYMBOLIC "refs/heads/.invalid"
			   : text_equal(new->value.branch, "-")
				   ? new->value.commit
				   : arena_format(arena, VALUE_SYMBOLIC "%s", new->value.branch);
	AUTO_CLOSE int own = beneath_copy_directory(from, into, new->name) < 0
				     ? -1
				     : beneath_open(into, new->name, O_PATH);

	if (own < 0 || (*new->name &&write_line(arena, own, "commondir", "../..") < 0) ||
	    (has_tables &&
	     beneath_copy_directory(from, into, beneath_join(arena, new->name, "reftable")) < 0) ||
	    write_line(arena, own, "HEAD", head) < 0)
		return error_errno(merger->err, "cannot make %s", new->name);
	return merger_set_head(merger, change);
}

static void add_paths_only_in(struct arena *arena, const text_list *entries,
			      const text_list *others, text_list *paths)
{
	const text_list own = repo_entries_only_in(arena, entries, others);

	LIST_EACH(entry, own)
		LIST_ADD(arena, *paths, repo_entry_path(*entry));
}

static int mark_entries(struct merger *merger, const struct repo *repo, const char *option,
			const text_list *paths)
{
	const struct git_talk talk = {.words = GIT_WORDS("update-index", option, "-z", "--stdin"),
				      .input = *paths,
				      .has_nuls = true};

	return paths->count ? git_talk(repo, talk, NULL, merger->err) : 0;
}

/*
 * Git believes the paths in an index, and the times by which it skips a file. So no index is
 * copied: git checks each entry that changes, and the others keep their times.
 */
int merger_set_index(struct merger *merger, const char *name, const text_list *old,
		     const text_list *new)
{
	struct arena *arena = merger->arena;
	const struct repo repo = repo_in_checkout(merger->request->into, name);
	struct git_talk talk = {.words = GIT_WORDS("update-index", "-z", "--index-info"),
				.has_nuls = true};
	text_list paths = {0};
	text_list skipped = {0};
	text_list assumed = {0};

	add_paths_only_in(arena, old, new, &paths);
	add_paths_only_in(arena, new, old, &paths);
	if (paths.count == 0)
		return 0;
	text_sort(&paths);
	/* Mode 0 removes all stages of a path. */
	LIST_EACH(entry, *old)
		if (text_search(&paths, repo_entry_path(*entry)))
			LIST_ADD(arena, talk.input,
				 arena_format(arena, "0%s", strchrnul(*entry, ' ')));
	LIST_EACH(entry, *new) {
		if (!text_search(&paths, repo_entry_path(*entry)))
			continue;
		LIST_ADD(arena, talk.input, *entry + 1);
		if (strchr("Ss", **entry))
			LIST_ADD(arena, skipped, repo_entry_path(*entry));
		if (strchr("hs", **entry))
			LIST_ADD(arena, assumed, repo_entry_path(*entry));
	}
	TRY(git_talk(&repo, talk, NULL, merger->err));
	TRY(mark_entries(merger, &repo, "--skip-worktree", &skipped));
	return mark_entries(merger, &repo, "--assume-unchanged", &assumed);
}

static const char *name_head(const struct checkout *checkout)
{
	if (!checkout)
		return "nothing";
	return text_equal(checkout->value.branch, "-") ? checkout->value.commit
						       : merger_short_name(checkout->value.branch);
}

/* `git switch -` goes by this message. */
int merger_set_head(struct merger *merger, const struct checkout_change *change)
{
	const struct checkout_value *new = &change->new->value;
	const struct repo repo = repo_in_checkout(merger->request->into, change->new->name);
	const char *message = arena_format(merger->arena, "checkout: moving from %s to %s",
					   name_head(change->old), name_head(change->new));

	if (text_equal(new->branch, "-"))
		return git_run(
			&repo,
			GIT_WORDS("update-ref", "--no-deref", "-m", message, "HEAD", new->commit),
			-1, -1, merger->err);
	if (change->old && text_equal(change->old->value.branch, new->branch))
		return 0;
	return git_run(&repo, GIT_WORDS("symbolic-ref", "-m", message, "--", "HEAD", new->branch),
		       -1, -1, merger->err);
}

static int remove_operation(struct merger *merger, int into, const char *checkout)
{
	struct arena *arena = merger->arena;
	const text_list names = beneath_list(arena, into, checkout);
	struct repo_walk walk = {.arena = arena};

	LIST_EACH(name, names)
		if (repo_part_of(*name) == PART_OPERATION)
			TRY(repo_walk(&walk, into, beneath_join(arena, checkout, *name),
				      merger->err));
	LIST_EACH(path, walk.files)
		if (unlinkat(into, *path, 0) < 0)
			return error_errno(merger->err, "cannot remove %s", *path);
	for (size_t i = walk.directories.count; i-- > 0;)
		unlinkat(into, walk.directories.items[i], AT_REMOVEDIR);
	return 0;
}

int merger_set_operation(struct merger *merger, const struct checkout_change *change)
{
	struct arena *arena = merger->arena;
	const struct checkout *new = change->new;
	const struct repo repo = repo_in_checkout(merger->request->into, new->name);

	if (text_equal(change->old ? change->old->value.operation : "-", new->value.operation))
		return 0;

	AUTO_CLOSE int from = fd_open_exact(merger->request->from->repo.path, O_PATH);
	AUTO_CLOSE int into = fd_open_exact(repo.path, O_PATH);
	struct git_talk talk = {.words = GIT_WORDS("update-ref", "--no-deref", "--stdin")};

	TRY(remove_operation(merger, into, new->name));
	LIST_EACH(path, new->operation_files)
		if (beneath_copy_file(from, into, *path) < 0)
			return error_errno(merger->err, "cannot write %s", *path);
	for (const char *const *name = repo_operation_refs; *name; name++) {
		const char *command = arena_format(arena, "delete %s", *name);

		LIST_EACH(ref, new->operation_refs)
			if (text_equal(ref->key, *name))
				command = arena_format(arena, "update %s %s", *name, ref->value);
		LIST_ADD(arena, talk.input, command);
	}
	return git_talk(&repo, talk, NULL, merger->err);
}
