/*
 * Putting back the refs, HEAD and the index. The repository as it was before the run is brought in
 * like a stage that was made after the run, so no commit is lost and later work stays.
 */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "base/whole_file.h"
#include "repo/bring.h"
#include "repo/copy.h"
#include "repo/layout.h"
#include "tool/undo/steps.h"

/* These keep commits from being lost, so no undo takes one away. */
#define OWN_REFS "refs/fortify/"

enum {
	LARGEST_SETTINGS = 1 << 20
};

static int write_file(struct arena *arena, int top, const struct git_file *file)
{
	const text_list parts = text_split(arena, beneath_parent(arena, file->path), "/");
	AUTO_CLOSE int directory = beneath_open(top, "", O_PATH);

	LIST_EACH(part, parts) {
		mkdirat(directory, *part, ACCESSPERMS);
		fd_replace(&directory, beneath_open(directory, *part, O_PATH | O_DIRECTORY));
	}
	return whole_file_write(&(struct whole_file){.directory = directory,
						     .path = beneath_name(file->path),
						     .draft = "fortify-undo.lock",
						     .mode = 0644},
				file->contents.start, file->contents.size);
}

static int read_files(const struct undoer *undoer, const struct inventory_entry *entry,
		      git_files *files, struct error *err)
{
	struct bytes bytes;

	TRY(undo_fetch(undoer, entry, &bytes, err));
	return codec_decode(undoer->arena, snapshot_code_git_files, bytes, files, err);
}

static int write_files(const struct undoer *undoer, const git_files *files, int directory,
		       struct error *err)
{
	LIST_EACH(file, *files)
		if (write_file(undoer->arena, directory, file) < 0)
			return error_errno(err, "cannot write git's %s", file->path);
	mkdirat(directory, "refs", ACCESSPERMS);
	return 0;
}

static void drop_own_refs(repo_values *values)
{
	size_t kept = 0;

	LIST_EACH(value, *values)
		if (!text_after(value->key, OWN_REFS))
			values->items[kept++] = *value;
	values->count = kept;
}

/* Of the checkouts, the STATE keeps only the run's. */
static int read_state(const struct undoer *undoer, const struct inventory_entry *entry,
		      struct repo_copy *copy, struct repo_state *state, struct error *err)
{
	struct arena *arena = undoer->arena;
	const struct snapshot *snapshot = undoer->snapshot;
	const char *parent = path_parent(arena, undoer->store.path);
	AUTO_REPO_COPY struct repo_copy unpacked = {0};
	struct repo_source source = {
		.objects_from = -1,
		.uses_sha256 = repo_uses_sha256(
			fd_read_file(arena, path_join(arena, snapshot->git_directory, "config"),
				     LARGEST_SETTINGS, NULL))};
	git_files files = {0};

	TRY(repo_copy_make(&unpacked, parent, false, err));
	TRY(read_files(undoer, entry, &files, err));
	TRY(write_files(undoer, &files, unpacked.directory, err));
	LIST_EACH(file, files)
		LIST_ADD(arena, source.files,
			 (struct repo_file){.from = unpacked.directory, .path = file->path});
	LIST_ADD(arena, source.lenders, path_join(arena, snapshot->git_directory, "objects"));
	TRY(repo_copy_fill(copy, parent, &source, err));
	TRY(repo_state_read(&copy->repo, state, err));
	drop_own_refs(&state->values);

	const struct checkout *own = repo_checkout_of(state, snapshot->worktree);

	state->checkouts.count = own != NULL;
	if (own)
		state->checkouts.items[0] = *own;
	return 0;
}

/* The keys of the refs, the stashes and the run's checkout that differ. */
static text_list list_changed(const struct undoer *undoer, const struct repo_state *before,
			      const struct repo_state *after)
{
	const text_list keys = repo_keys_of(undoer->arena, &before->values, &after->values);
	const char *own = repo_checkout_key(undoer->arena, undoer->snapshot->worktree);
	text_list changed = {0};

	LIST_EACH(key, keys)
		if ((!text_after(*key, repo_checkout_key(undoer->arena, "")) ||
		     text_equal(*key, own)) &&
		    !repo_values_agree(repo_value_of(&before->values, *key),
				       repo_value_of(&after->values, *key)))
			LIST_ADD(undoer->arena, changed, *key);
	return changed;
}

bool undo_has_same_refs(const struct undoer *undoer)
{
	const struct snapshot *snapshot = undoer->snapshot;
	AUTO_REPO_COPY struct repo_copy first = {0};
	AUTO_REPO_COPY struct repo_copy second = {0};
	struct repo_state before;
	struct repo_state after;
	struct error ignored;

	return !snapshot_moves_refs(snapshot) ||
	       (read_state(undoer, &snapshot->refs_before, &first, &before, &ignored) == 0 &&
		read_state(undoer, &snapshot->refs_after, &second, &after, &ignored) == 0 &&
		list_changed(undoer, &before, &after).count == 0);
}

/* NOW is the repository afterwards; or, in a dry run, before. */
static void tell_outcome(struct undoer *undoer, const struct repo_state *before,
			 const struct repo_state *after, const struct repo_state *now)
{
	struct arena *arena = undoer->arena;
	const text_list keys = list_changed(undoer, before, after);

	LIST_EACH(key, keys) {
		const char *wanted = repo_value_of(&before->values, *key);
		const char *value = repo_value_of(&now->values, *key);
		const char *name = text_after(*key, repo_checkout_key(arena, ""))
					   ? "HEAD and the index"
					   : *key;

		if (repo_values_agree(value, wanted) ||
		    (undoer->request->is_dry &&
		     repo_values_agree(value, repo_value_of(&after->values, *key)))) {
			undoer->request->show(
				arena_format(arena, "%s %s", wanted ? "restore" : "remove ", name));
			continue;
		}
		undoer->request->say(arena_format(
			arena, "%s: kept, since that would undo work that is not the run's", name));
		undoer->kept++;
	}
}

/* A loose ref of the run's would hide the packed one that comes back. */
static int put_files_back(const struct undoer *undoer, int directory, struct error *err)
{
	git_files before = {0};
	git_files after = {0};
	text_list kept = {0};

	TRY(read_files(undoer, &undoer->snapshot->refs_before, &before, err));
	TRY(read_files(undoer, &undoer->snapshot->refs_after, &after, err));
	LIST_EACH(file, before)
		LIST_ADD(undoer->arena, kept, file->path);
	text_sort(&kept);
	LIST_EACH(file, after) {
		if (text_search(&kept, file->path) || text_after(file->path, OWN_REFS))
			continue;

		AUTO_CLOSE int parent =
			beneath_open(directory, beneath_parent(undoer->arena, file->path), O_PATH);

		if ((parent < 0 || unlinkat(parent, beneath_name(file->path), 0) < 0) &&
		    errno != ENOENT)
			return error_errno(err, "cannot remove git's %s", file->path);
	}
	return write_files(undoer, &before, directory, err);
}

/* Git cannot work in what the run has left. The snapshot of this undo has that. */
static int repair(struct undoer *undoer, struct error *err)
{
	AUTO_CLOSE int directory =
		fd_open_exact(undoer->snapshot->git_directory, O_PATH | O_DIRECTORY);

	if (directory < 0 || !S_ISDIR(beneath_type(directory, "objects")))
		return error_set(err, ENOENT, "%s has lost its objects, which no snapshot has",
				 undoer->snapshot->git_directory);
	if (!undoer->request->is_dry)
		TRY(put_files_back(undoer, directory, err));
	undoer->request->show("restore the refs, HEAD and the index");
	return 0;
}

/* tell_outcome() names the conflicts, and the snapshot's commits need no merging. */
static void tell(void *listener, const char *line)
{
	const struct undoer *undoer = listener;

	if (!strstr(line, "merge") && strstr(line, " kept as "))
		undoer->request->say(line);
}

int undo_refs(struct undoer *undoer, struct error *err)
{
	const struct snapshot *snapshot = undoer->snapshot;
	AUTO_REPO_COPY struct repo_copy first = {0};
	AUTO_REPO_COPY struct repo_copy second = {0};
	struct repo_state before;
	struct repo_state after;
	struct repo_state now;

	if (!snapshot_moves_refs(snapshot))
		return 0;

	const struct repo host = repo_at(undoer->arena, snapshot->git_directory);
	const int reading = repo_state_read(&host, &now, err);

	if ((reading < 0 || now.warnings.count > 0 ||
	     !repo_checkout_of(&now, snapshot->worktree)) &&
	    memcmp(&undoer->now->attached.id, &snapshot->refs_after.id, sizeof(struct blob_id)) ==
		    0)
		return repair(undoer, err);
	TRY(reading);
	TRY(read_state(undoer, &snapshot->refs_before, &first, &before, err));
	TRY(read_state(undoer, &snapshot->refs_after, &second, &after, err));
	if (!undoer->request->is_dry) {
		TRY(repo_bring_in(&(struct bring_request){.from = &before,
							  .base = &after,
							  .into = &now,
							  .origin = "snapshot",
							  .git = "git",
							  .listener = undoer,
							  .tell = tell},
				  err));
		TRY(repo_state_read(&host, &now, err));
	}
	tell_outcome(undoer, &before, &after, &now);
	return 0;
}
