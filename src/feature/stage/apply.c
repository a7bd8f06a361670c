#include "feature/stage/apply.h"

#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/text.h"
#include "feature/stage/bases.h"
#include "feature/stage/place.h"
#include "feature/stage/repositories.h"

enum step {
	STEP_NONE,
	STEP_WANTED,
	STEP_DONE,
	STEP_STUCK,
};

struct applier {
	struct arena arena;
	const struct changes *changes;
	const struct apply_request *request;
	enum step *steps;
	const char *directory; /* The one that the placer has open. */
	struct placer placer;
	bool shares_mount; /* Whether a file can be renamed from the stage to the host. */
	/* tsearch() trees of the changes with several names, by inode. */
	void *twins, *unjoined, *placed;
	struct error *err;
};

static void free_nothing(void *unused)
{
}

static void applier_free(struct applier *applier)
{
	tdestroy(applier->twins, free_nothing);
	tdestroy(applier->unjoined, free_nothing);
	tdestroy(applier->placed, free_nothing);
	fd_close(&applier->placer.staged);
	fd_close(&applier->placer.host);
	arena_free(&applier->arena);
}

static int fail(struct applier *applier, const struct change *change)
{
	error_errno(applier->err, "cannot apply %s", change->path);
	return error_remedy(applier->err,
			    "nothing is lost; once that is mended, run fortify stage apply again");
}

static enum step *step_of(const struct applier *applier, const struct change *change)
{
	return &applier->steps[change - applier->changes->all.items];
}

static void remark(const struct applier *applier, enum apply_remark what,
		   const struct change *change)
{
	applier->request->remark(applier->request->listener, what, change);
}

/* Nothing can be made beneath what has not become a directory. */
static int leave(struct applier *applier, const struct change *change)
{
	const struct change *all = applier->changes->all.items;

	remark(applier, change->is_unsynced ? APPLY_UNSYNCED : APPLY_CONFLICT, change);
	*step_of(applier, change) = STEP_STUCK;
	for (const struct change *inner = change + 1;
	     S_ISDIR(change->staged.mode) && inner < all + change->end; inner++)
		*step_of(applier, inner) = STEP_STUCK;
	return 0;
}

static int finish(struct applier *applier, const struct change *change)
{
	*step_of(applier, change) = STEP_DONE;
	if (change_is_listed(change))
		applier->request->progress(applier->request->listener, change);
	return 0;
}

static int compare_inodes(const void *left, const void *right)
{
	const ino_t first = ((const struct change *)left)->staged.inode;
	const ino_t second = ((const struct change *)right)->staged.inode;

	return (first > second) - (first < second);
}

/* Finds the staged files with several names that the host does not have as one file. */
static int find_unjoined(struct applier *applier)
{
	LIST_EACH(change, applier->changes->all) {
		if (!S_ISREG(change->staged.mode) || change->staged.links < 2)
			continue;

		const struct change **first = tsearch(change, &applier->twins, compare_inodes);

		if (!first || ((change->letter || change->host.inode != (*first)->host.inode) &&
			       !tsearch(change, &applier->unjoined, compare_inodes)))
			return fail(applier, change);
	}
	return 0;
}

static bool is_unjoined(const struct applier *applier, const struct change *change)
{
	return change->staged.links > 1 && tfind(change, &applier->unjoined, compare_inodes);
}

static void choose(struct applier *applier, const bool *chosen)
{
	const change_list *all = &applier->changes->all;

	for (size_t i = all->count; i-- > 0;) {
		const struct change *change = &all->items[i];
		bool is_wanted = chosen[i] && (change->letter || change_is_silent(change));

		for (size_t j = i + 1; !is_wanted && S_ISDIR(change->staged.mode) &&
				       !S_ISDIR(change->host.mode) && j < change->end;
		     j = all->items[j].end)
			is_wanted = applier->steps[j];
		applier->steps[i] = is_wanted ? STEP_WANTED : STEP_NONE;
	}
	LIST_EACH(change, *all)
		if (*step_of(applier, change) == STEP_WANTED && change->is_conflict &&
		    !applier->request->forces)
			leave(applier, change);
}

/* Returns whether the host still has that directory. */
static bool enter_parent(struct applier *applier, const struct change *change)
{
	AUTO_ARENA struct arena arena = {0};
	const char *parent = beneath_parent(&arena, change->path);
	struct placer *placer = &applier->placer;
	struct stat status;

	if (text_equal(applier->directory, parent))
		return true;
	fd_replace(&placer->staged,
		   beneath_open(applier->changes->upper, parent, O_PATH | O_DIRECTORY));
	fd_replace(&placer->host,
		   beneath_open(applier->changes->host, parent, O_RDONLY | O_DIRECTORY));
	applier->directory = placer->host < 0 ? NULL : arena_text(&applier->arena, parent);
	placer->may_move = applier->shares_mount && fstat(placer->host, &status) == 0 &&
			   !(status.st_mode & S_ISGID) &&
			   fgetxattr(placer->host, "system.posix_acl_default", NULL, 0) <= 0;
	return placer->host >= 0;
}

/* The user may have taken a while over the questions of --interactive. */
static bool host_has_moved_on(const struct applier *applier, const struct change *change)
{
	struct version now;

	if (applier->request->forces ||
	    changes_look(applier->placer.host, beneath_name(change->path), &now) < 0)
		return false;
	return now.mode != change->host.mode || now.inode != change->host.inode ||
	       now.size != change->host.size || now.modified != change->host.modified;
}

static bool can_be_placed(mode_t mode)
{
	return S_ISREG(mode) || S_ISLNK(mode);
}

static int remove_old(struct applier *applier, const struct change *change)
{
	const bool is_directory = S_ISDIR(change->host.mode);

	if (!change->host.mode ||
	    (is_directory ? S_ISDIR(change->staged.mode) : can_be_placed(change->staged.mode)))
		return 0;
	if (!enter_parent(applier, change) || (!is_directory && host_has_moved_on(applier, change)))
		return leave(applier, change);
	if (unlinkat(applier->placer.host, beneath_name(change->path),
		     is_directory ? AT_REMOVEDIR : 0) == 0 ||
	    errno == ENOENT)
		return change->staged.mode ? 0 : finish(applier, change);
	if (errno != ENOTEMPTY && errno != EEXIST)
		return fail(applier, change);
	if (!change->is_implied)
		return leave(applier, change);
	/* What has stayed in it is named already. */
	*step_of(applier, change) = STEP_STUCK;
	return 0;
}

static int make_file(struct applier *applier, const struct change *change)
{
	const bool replaces = change->host.mode && !S_ISDIR(change->host.mode);
	const bool has_twins = change->staged.links > 1;
	const struct change **twin =
		has_twins ? tfind(change, &applier->placed, compare_inodes) : NULL;

	if (replaces && host_has_moved_on(applier, change))
		return leave(applier, change);
	if (place_file(&applier->placer, change, twin ? (*twin)->path : NULL,
		       replaces || applier->request->forces) < 0)
		return errno == EEXIST || errno == EISDIR ? leave(applier, change)
							  : fail(applier, change);
	if (has_twins && !tsearch(change, &applier->placed, compare_inodes))
		return fail(applier, change);
	if (change->staged.mode & (S_ISUID | S_ISGID))
		remark(applier, APPLY_NOT_SETUID, change);
	if (change->merged)
		remark(applier, APPLY_MERGED, change);
	if (applier->placer.has_cut_acl)
		remark(applier, APPLY_CUT_ACL, change);
	return finish(applier, change);
}

/* A directory's own mode is no obstacle: see ids_gain_access(). */
static int make_directory(struct applier *applier, const struct change *change)
{
	const char *name = beneath_name(change->path);
	const struct version *staged = &change->staged;
	const mode_t mode = staged->mode & (S_ISVTX | ACCESSPERMS);
	struct stat status;

	if (mkdirat(applier->placer.host, name, mode) < 0 && errno != EEXIST)
		return fail(applier, change);

	AUTO_CLOSE int made = beneath_open(applier->placer.host, name, O_RDONLY | O_DIRECTORY);

	if (made < 0 && (errno == ELOOP || errno == ENOTDIR))
		return leave(applier, change);
	if (made < 0 || fstat(made, &status) < 0 ||
	    (geteuid() == 0 && fchown(made, staged->owner, staged->group) < 0) ||
	    ((status.st_mode & (S_ISVTX | ACCESSPERMS)) != mode &&
	     fchmod(made, mode | (status.st_mode & S_ISGID)) < 0))
		return fail(applier, change);
	return finish(applier, change);
}

/* A file that is the same on both sides is placed anew if the stage has given it another name. */
static int make_silent(struct applier *applier, const struct change *change)
{
	const char *name = beneath_name(change->path);
	struct stat status;

	*step_of(applier, change) = STEP_DONE;
	if (!enter_parent(applier, change) || host_has_moved_on(applier, change))
		return 0;
	if (is_unjoined(applier, change))
		return make_file(applier, change);
	/* The host's file may have another name, outside the directory. */
	if (change->is_touched && change->host.links <= change->staged.links &&
	    (fstatat(applier->placer.staged, name, &status, AT_SYMLINK_NOFOLLOW) < 0 ||
	     utimensat(applier->placer.host, name,
		       (struct timespec[]){{.tv_nsec = UTIME_OMIT}, status.st_mtim},
		       AT_SYMLINK_NOFOLLOW) < 0))
		return fail(applier, change);
	return 0;
}

static int make_new(struct applier *applier, const struct change *change)
{
	if (!change->letter)
		return make_silent(applier, change);
	if (!enter_parent(applier, change))
		return leave(applier, change);
	if (S_ISDIR(change->staged.mode))
		return make_directory(applier, change);
	if (can_be_placed(change->staged.mode))
		return make_file(applier, change);
	remark(applier, APPLY_NOT_A_FILE, change);
	*step_of(applier, change) = STEP_DONE;
	return 0;
}

/* A deletion may be half of a rename. */
static bool replaces_something(const struct applier *applier)
{
	bool takes = false;
	bool gives = false;

	LIST_EACH(change, applier->changes->all) {
		if (*step_of(applier, change) != STEP_WANTED ||
		    (!change->letter && !is_unjoined(applier, change)))
			continue;
		takes |= change->host.mode != 0;
		gives |= change->staged.mode != 0;
	}
	return takes && gives;
}

static int remove_between(struct applier *applier, size_t first, size_t end)
{
	for (size_t i = end; i-- > first;)
		if (applier->steps[i] == STEP_WANTED)
			TRY(remove_old(applier, &applier->changes->all.items[i]));
	applier->directory = NULL;
	return 0;
}

/* Without its HEAD, half of a new repository cannot pass for a whole one. */
static bool makes_a_repository(const struct change *change)
{
	return change->letter == 'A' && S_ISREG(change->staged.mode) &&
	       text_equal(beneath_name(change->path), "HEAD");
}

/* Deletions come last: if it stops after a rename, the host has one of the two names. */
static int take_steps(struct applier *applier)
{
	const change_list *all = &applier->changes->all;

	for (size_t i = 0; i < all->count; i++) {
		const struct change *change = &all->items[i];

		if (change->letter == 'T')
			TRY(remove_between(applier, i,
					   S_ISDIR(change->host.mode) ? change->end : i + 1));
		if (applier->steps[i] == STEP_WANTED && change->staged.mode &&
		    !makes_a_repository(change))
			TRY(make_new(applier, change));
	}
	LIST_EACH(change, *all)
		if (*step_of(applier, change) == STEP_WANTED && makes_a_repository(change))
			TRY(make_new(applier, change));
	return remove_between(applier, 0, all->count);
}

/* Settling drops the other copies. It would keep these, which differ, or have several names. */
static int clear_stage(struct applier *applier)
{
	LIST_EACH(change, applier->changes->all) {
		const mode_t mode = change->staged.mode;

		if (*step_of(applier, change) == STEP_DONE && mode && !S_ISDIR(mode) &&
		    (change->staged.links > 1 || change->merged || !can_be_placed(mode)) &&
		    enter_parent(applier, change) &&
		    unlinkat(applier->placer.staged, beneath_name(change->path), 0) < 0 &&
		    errno != ENOENT)
			return fail(applier, change);
	}
	return 0;
}

static bool are_on_one_mount(int left, int right)
{
	struct statx first = {0};
	struct statx second = {0};

	return statx(left, "", AT_EMPTY_PATH, STATX_MNT_ID, &first) == 0 &&
	       statx(right, "", AT_EMPTY_PATH, STATX_MNT_ID, &second) == 0 &&
	       first.stx_mnt_id == second.stx_mnt_id;
}

int stage_apply(const struct changes *changes, const struct apply_request *request,
		struct error *err)
{
	__attribute__((cleanup(applier_free))) struct applier applier = {
		.changes = changes,
		.request = request,
		.placer = {.changes = changes, .staged = -1, .host = -1},
		.shares_mount = are_on_one_mount(changes->upper, changes->host),
		.err = err};
	const change_list *all = &changes->all;
	bool *chosen =
		memcpy(arena_alloc(&applier.arena, all->count + 1), request->chosen, all->count);

	applier.steps = arena_alloc(&applier.arena, (all->count + 1) * sizeof(*applier.steps));
	bases_mark_work(changes->stage);

	const size_t left = repositories_apply(changes, request, chosen);

	TRY(find_unjoined(&applier));
	choose(&applier, chosen);
	/* Version 1 did not sync a stage, and a power cut must not leave neither version. */
	if (replaces_something(&applier) && syncfs(changes->upper) < 0)
		return error_errno(err, "cannot write the stage to the disk");
	TRY(take_steps(&applier));
	if (applier.placer.has_copied && syncfs(changes->host) < 0)
		return error_errno(err, "cannot write %s to the disk", changes->stage->directory);
	TRY(clear_stage(&applier));
	return (int)left;
}
