/* Choosing the snapshot. An undo counts as a run, and so has one of its own. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/checkout/run.h"
#include "probe/probe.h"
#include "tool/undo/steps.h"

/* Finds the nearest directory at or above HERE that has snapshots, and returns its store's lock. */
static int open_store(struct arena *arena, struct checkout *checkout, const char **here,
		      snapshot_list *snapshots, struct error *err)
{
	AUTO_FACTS struct facts facts = {0};

	probe_caller(&(struct policy){0}, &facts);
	if (!facts.caller.directory)
		return error_set(err, ENOENT, "the working directory is gone");
	*here = arena_text(arena, facts.caller.directory);
	*checkout = (struct checkout){.arena = arena,
				      .all = arena_text(arena, checkouts_directory(&facts))};
	for (const char *top = *here;; top = path_parent(arena, top)) {
		checkout->run.top = top;
		checkout->store = checkout_store_path(arena, checkout->all, top);
		if (access(snapshot_repo(checkout).path, F_OK) == 0)
			break;
		if (text_equal(top, "/") || access(path_join(arena, top, ".git"), F_OK) == 0) {
			error_set(err, ENOENT, "%s has no snapshots", text_quote(arena, *here));
			return error_remedy(err, "-p dev and --snapshot make them");
		}
	}

	AUTO_CLOSE int lock = checkout_lock(checkout);

	if (lock < 0)
		return error_errno(err, "cannot lock %s", checkout->store);
	TRY(snapshots_read(checkout, snapshots, err));
	return fd_take(&lock);
}

/* Finding that out takes too long for the end of a run. */
static bool remove_if_idle(const struct checkout *checkout, const struct snapshot *snapshot)
{
	const struct undoer undoer = {
		.arena = checkout->arena, .snapshot = snapshot, .store = snapshot_repo(checkout)};
	const bool is_idle = snapshot->changes.count == 0 && snapshot->left_out.count == 0 &&
			     undo_has_same_refs(&undoer);

	if (is_idle)
		snapshot_remove(checkout, snapshot);
	return is_idle;
}

int undo_list(struct arena *arena, snapshot_list *snapshots, struct error *err)
{
	struct checkout checkout;
	snapshot_list all = {0};
	const char *here;
	AUTO_CLOSE int lock = open_store(arena, &checkout, &here, &all, err);

	if (lock < 0)
		return lock == -ENOENT ? 0 : lock;
	LIST_EACH(snapshot, all)
		if (!remove_if_idle(&checkout, snapshot))
			LIST_ADD(arena, *snapshots, *snapshot);
	return 0;
}

/* Returns NULL if there is none. */
static struct snapshot *choose(const struct checkout *checkout, const snapshot_list *snapshots,
			       const char *id, struct error *err)
{
	if (!id && checkout_is_in_use(checkout)) {
		error_set(
			err, EBUSY,
			"a sandbox is still running in this checkout, or its run is not stored yet");
		error_remedy(err, "end it first, or name an earlier run with --run ID");
		return NULL;
	}
	LIST_EACH(snapshot, *snapshots)
		if (id ? text_equal(id, snapshot->id)
		       : !snapshot->is_undone && !snapshot->undoes &&
				    !remove_if_idle(checkout, snapshot))
			return snapshot;
	if (id)
		error_set(err, ENOENT, "this checkout has no snapshot %s", id);
	else
		error_set(err, ENOENT, "no run is left to undo");
	error_remedy(err, "fortify undo --list shows the snapshots");
	return NULL;
}

static int find_paths(struct undoer *undoer, const char *here, struct error *err)
{
	struct arena *arena = undoer->arena;
	const struct snapshot *snapshot = undoer->snapshot;

	LIST_EACH(typed, undoer->request->paths) {
		const char *path = path_beneath(
			path_clean(arena, **typed == '/' ? *typed : path_join(arena, here, *typed)),
			snapshot->top);
		bool has_changed = false;

		LIST_EACH(change, snapshot->changes)
			has_changed |= path && beneath_rest(change->path, path);
		LIST_EACH(outer, snapshot->left_out)
			has_changed |= path && beneath_rest(*outer, path);
		if (!has_changed)
			return error_set(err, ENOENT, "the snapshot %s has no change at %s",
					 snapshot->id, text_quote(arena, *typed));
		LIST_ADD(arena, undoer->paths, path);
	}
	return 0;
}

static int begin(struct checkout *checkout, const struct snapshot *snapshot, bool is_dry,
		 struct error *err)
{
	const char *id = NULL;

	TRY(text_draw_id(checkout->arena, &id, err));
	checkout->run = (struct run_record){
		.id = id,
		.top = snapshot->top,
		.scope = snapshot->scope,
		.git_directory = snapshot->git_directory,
		.worktree = snapshot->worktree,
		.command = arena_format(checkout->arena, "fortify undo --run %s", snapshot->id),
		.undoes = snapshot->id};
	checkout_survey(checkout);
	if (snapshot_take(checkout, &checkout->before, NULL, err) < 0)
		return error_context(err,
				     "nothing is undone, since no snapshot can be taken first");
	if (!is_dry)
		checkout_write_record(checkout);
	return 0;
}

/* To undo an undo makes the run before it count again. */
static int mark_undone(const struct checkout *checkout, const snapshot_list *snapshots,
		       struct snapshot *undone, struct error *err)
{
	bool is_undone = true;

	while (undone) {
		const char *next = undone->undoes;

		undone->is_undone = is_undone;
		TRY(snapshot_write(checkout, undone, err));
		is_undone = !is_undone;
		undone = NULL;
		LIST_EACH(snapshot, *snapshots)
			if (text_equal(snapshot->id, next))
				undone = snapshot;
	}
	return 0;
}

int undo(const struct undo_request *request, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	struct checkout checkout;
	snapshot_list snapshots = {0};
	text_list lines = {0};
	const char *here = NULL;
	AUTO_CLOSE int lock = open_store(&arena, &checkout, &here, &snapshots, err);

	TRY(lock);

	struct snapshot *snapshot = choose(&checkout, &snapshots, request->id, err);

	if (!snapshot)
		return -err->code;

	AUTO_CLOSE int top = fd_open_exact(snapshot->top, O_PATH | O_DIRECTORY);
	struct undoer undoer = {.arena = &arena,
				.request = request,
				.snapshot = snapshot,
				.store = snapshot_repo(&checkout),
				.top = top,
				.now = &checkout.before};

	if (top < 0)
		return error_errno(err, "cannot open %s", snapshot->top);
	checkout.top = top;
	TRY(find_paths(&undoer, here, err));
	TRY(begin(&checkout, snapshot, request->is_dry, err));
	request->say(arena_format(&arena, "%s %s: %.100s",
				  request->is_dry ? "would undo" : "undoing", snapshot->id,
				  snapshot->command));

	int result = undo_files(&undoer, err);

	if (result == 0 && undoer.paths.count == 0)
		result = undo_refs(&undoer, err);
	if (request->is_dry)
		return result < 0 ? result : undoer.kept > 0;
	if (result == 0 && undoer.paths.count == 0 && undoer.failed == 0)
		result = mark_undone(&checkout, &snapshots, snapshot, err);
	fd_close(&lock);
	checkout_disarm(&checkout, &lines);
	checkout_conclude(&checkout, &lines);
	LIST_EACH(line, lines)
		request->say(*line);
	if (checkout.has_snapshot)
		request->say(arena_format(&arena, "to take this back: fortify undo --run %s",
					  checkout.run.id));
	return result < 0 ? result : undoer.kept + undoer.failed > 0;
}
