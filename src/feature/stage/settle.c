#include "feature/stage/settle.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/stage/bases.h"
#include "feature/stage/durable.h"
#include "feature/stage/merge.h"
#include "feature/stage/overlay_marks.h"
#include "feature/stage/place.h"
#include "feature/stage/repositories.h"
#include "store/prune.h"

/*
 * An opaque directory hides whatever the host has there, so none of its files could be applied or
 * discarded alone. Whiteouts say the same name by name. The mark of an origin has the overlay look
 * for them.
 */
static int spell_out(const struct changes *changes, size_t index)
{
	const struct change *all = changes->all.items;
	AUTO_CLOSE int directory =
		beneath_open(changes->upper, all[index].path, O_RDONLY | O_DIRECTORY);

	if (directory < 0)
		return -1;
	for (size_t i = index + 1; i < all[index].end; i = all[i].end)
		if (all[i].letter == 'D' && !all[i].is_whiteout &&
		    (fsetxattr(directory, OVERLAY_ORIGIN, "", 0, 0) < 0 ||
		     mknodat(directory, beneath_name(all[i].path), S_IFCHR, 0) < 0))
			return -1;
	return fremovexattr(directory, OVERLAY_OPAQUE) < 0 && errno != ENODATA ? -1 : 0;
}

static int drop(const struct changes *changes, const struct change *change, bool is_empty)
{
	AUTO_ARENA struct arena arena = {0};
	const bool is_directory = S_ISDIR(change->staged.mode);

	if (change->letter || (!change->staged.mode && !change->is_whiteout) ||
	    (!is_empty && change_is_silent(change)))
		return 0;

	AUTO_CLOSE int parent =
		beneath_open(changes->upper, beneath_parent(&arena, change->path), O_PATH);

	if (unlinkat(parent, beneath_name(change->path), is_directory ? AT_REMOVEDIR : 0) == 0)
		return 0;
	return errno == ENOTEMPTY ? 0 : -1;
}

static bool has_any(const struct changes *changes)
{
	LIST_EACH(change, changes->all)
		if (change->letter)
			return true;
	return false;
}

/* 0 if it is not known. */
static int64_t birth_of(int directory, const char *path)
{
	struct statx status = {0};

	statx(directory, path, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW, STATX_BTIME, &status);
	return status.stx_btime.tv_sec * CLOCK_SECOND + status.stx_btime.tv_nsec;
}

/* When the stage may first have seen the host's repository at ROOT. */
static int64_t first_seen(const struct changes *changes, const char *root)
{
	return changes->started && birth_of(changes->upper, root) >= changes->started
		       ? changes->started
		       : birth_of(AT_FDCWD, changes->stage->path);
}

/* Only a search would find every repository before a run. Returns whether one lacked its baseline.
 */
static int complete_baselines(const struct changes *changes, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	text_list roots = {0};

	LIST_EACH(change, changes->all)
		if (change->letter && change_is_gits(change) && !change->repository->baseline &&
		    !change->repository->is_deleted)
			text_add_new(&arena, &roots, change->repository->root);
	if (roots.count > 0)
		TRY(stage_make(changes->stage, err));
	LIST_EACH(root, roots)
		TRY(baseline_take(changes->stage, *root, first_seen(changes, *root), err));
	return roots.count > 0;
}

/* After a power cut, a ref that is missing was not necessarily deleted. */
static int end_run(const struct changes *changes, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const char *top = changes->stage->path;

	LIST_EACH(baseline, changes->baselines) {
		struct baseline doubted = *baseline;

		doubted.is_doubtful = true;
		if (changes->was_cut)
			TRY(baseline_record(&doubted, err));
	}
	if (changes->all.count == 0 || !changes->was_written)
		return 0;
	TRY(durable_sync_tree(path_join(&arena, top, STAGE_UPPER), changes->started, false, err));
	TRY(durable_sync_tree(path_join(&arena, top, STAGE_ORIGINALS), changes->started, false,
			      err));
	LIST_EACH(baseline, changes->baselines) {
		if (!baseline_is_needed(changes->stage, baseline->root))
			continue;
		TRY(durable_sync_tree(
			arena_format(&arena, "%s/" STAGE_BASELINE "/%s", top, baseline->root), 0,
			true, err));
		TRY(durable_sync_tree(baseline->records, 0, false, err));
	}
	return 0;
}

int stage_settle(const struct stage *stage, struct changes *changes, struct error *err)
{
	TRY(repositories_finish(stage, err));
	TRY(changes_find(stage, changes, err));
	if (changes->upper >= 0 && changes->host < 0 && changes->all.count > 0) {
		error_set(err, ENOENT, "%s has gone", stage->directory);
		return error_remedy(err, "go to where it is now, or run fortify stage discard %s",
				    text_quote(&changes->arena, stage->path));
	}

	const int has_taken = complete_baselines(changes, err);

	TRY(has_taken);
	if (has_taken)
		TRY(changes_find(stage, changes, err));
	if (bases_have_work_mark(stage))
		place_remove_drafts(changes);
	else if (changes->all.count > 0)
		bases_mark_work(stage);
	for (size_t i = changes->all.count; i-- > 0;)
		if (changes->all.items[i].is_opaque && spell_out(changes, i) < 0)
			return error_errno(err, "cannot tidy %s in the stage",
					   changes->all.items[i].path);

	const bool is_empty = !has_any(changes);

	for (size_t i = changes->all.count; i-- > 0;)
		if (drop(changes, &changes->all.items[i], is_empty) < 0)
			return error_errno(err, "cannot tidy %s in the stage",
					   changes->all.items[i].path);
	if (is_empty)
		changes->all.count = 0;
	merge_keep_originals(changes);
	if (changes->started)
		TRY(end_run(changes, err));
	return bases_write(changes, err);
}

/* Turns the whiteout of a directory into one with a whiteout for each name in it. */
static int unfold(const struct changes *changes, struct arena *arena, int parent, const char *path,
		  const struct version *host)
{
	const char *draft = path_join(arena, changes->stage->path, STAGE_WORK "/unfolded");
	AUTO_CLOSE int original = beneath_open(changes->host, path, O_RDONLY | O_DIRECTORY);
	const text_list names = fd_list_directory(arena, original, ".", "");
	struct error ignored;

	if (errno)
		return -1;
	prune_empty(path_parent(arena, draft), &ignored);
	if (mkdir(draft, 0700) < 0 || setxattr(draft, OVERLAY_ORIGIN, "", 0, 0) < 0)
		return -1;
	LIST_EACH(name, names)
		if (mknod(path_join(arena, draft, *name), S_IFCHR, 0) < 0)
			return -1;
	if ((geteuid() == 0 && chown(draft, host->owner, host->group) < 0) ||
	    chmod(draft, host->mode & ALLPERMS) < 0)
		return -1;
	return renameat2(AT_FDCWD, draft, parent, beneath_name(path), RENAME_EXCHANGE);
}

/* Returns 1 if the stage has a directory at PATH now, or 0 if it has nothing beneath. */
static int open_up(const struct changes *changes, struct arena *arena, const char *path,
		   struct error *err)
{
	AUTO_CLOSE int parent = beneath_open(changes->upper, beneath_parent(arena, path), O_PATH);
	AUTO_CLOSE int hosts =
		beneath_open(changes->host, beneath_parent(arena, path), O_PATH | O_DIRECTORY);
	struct version staged;
	struct version host;

	if (changes_look(parent, beneath_name(path), &staged) < 0 ||
	    changes_look(hosts, beneath_name(path), &host) < 0)
		return error_errno(err, "cannot look at %s", path);
	if (S_ISDIR(staged.mode) && S_ISDIR(host.mode) && changes_is_opaque(changes->upper, path)) {
		error_set(err, EBUSY,
			  "the stage has replaced the directory %s, and cannot be tidied", path);
		return error_remedy(err, "discard that whole");
	}
	if (!staged.mode || S_ISDIR(staged.mode) || !S_ISDIR(host.mode))
		return S_ISDIR(staged.mode);
	if (!S_ISCHR(staged.mode)) {
		error_set(err, ENOTDIR, "the stage has put a file in the place of the directory %s",
			  path);
		return error_remedy(err, "discard that whole");
	}
	return unfold(changes, arena, parent, path, &host) < 0
		       ? error_errno(err, "cannot change %s in the stage", path)
		       : 1;
}

int stage_discard(const struct stage *stage, const char *path, struct error *err)
{
	AUTO_CHANGES struct changes sides = CHANGES_NONE;
	struct arena *arena = &sides.arena;
	struct version staged;

	bases_mark_work(stage);
	sides.stage = stage;
	sides.upper = stage_open(stage, STAGE_UPPER);
	sides.host = stage_open_directory(stage);
	for (const char *end = path; (end = strchr(end + 1, '/'));) {
		const int is_directory =
			open_up(&sides, arena, arena_copy(arena, path, (size_t)(end - path)), err);

		if (is_directory <= 0)
			return is_directory;
	}

	AUTO_CLOSE int parent = beneath_open(sides.upper, beneath_parent(arena, path), O_PATH);
	const char *waste = path_join(arena, stage->path, STAGE_WORK);

	if (changes_look(parent, beneath_name(path), &staged) == 0 && !staged.mode)
		return 0;
	/* It leaves the stage at a stroke, however much it holds. */
	TRY(prune_empty(waste, err));
	if (renameat(parent, beneath_name(path), AT_FDCWD, path_join(arena, waste, "discarded")) <
	    0)
		return error_errno(err, "cannot discard %s", path);
	return prune_empty(waste, err);
}

int stage_discard_all(const struct stage *stage, struct error *err)
{
	AUTO_CHANGES struct changes changes = CHANGES_NONE;

	if (bases_have_work_mark(stage) && changes_find(stage, &changes, err) == 0)
		place_remove_drafts(&changes);
	return stage_remove(stage, err);
}
