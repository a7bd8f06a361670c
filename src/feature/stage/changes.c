#include "feature/stage/changes.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/stage/bases.h"
#include "feature/stage/contents.h"
#include "feature/stage/overlay_marks.h"

enum {
	CLOCK_TICK = CLOCK_SECOND / 100, /* By which the time of a file can lag. */
};

struct finder {
	struct changes *changes;
	struct bases bases;
	bool minds_owners; /* Only root's command can change them. */
	struct error *err;
};

static bool have_one_type(mode_t left, mode_t right)
{
	return (left & S_IFMT) == (right & S_IFMT);
}

/* No setuid or setgid bit is ever applied, so they make no difference. */
static bool have_one_mode(mode_t left, mode_t right)
{
	return ((left ^ right) & (S_IFMT | S_ISVTX | ACCESSPERMS)) == 0;
}

static bool has_origin(const struct changes *changes, const struct change *change)
{
	AUTO_CLOSE int file = beneath_open(changes->upper, change->path, O_RDONLY);

	return fgetxattr(file, OVERLAY_ORIGIN, NULL, 0) >= 0;
}

/* Some file systems count whole seconds. */
static bool is_during_the_run(const struct finder *finder, int64_t time)
{
	return time >= finder->bases.started - (time % CLOCK_SECOND ? 0 : CLOCK_SECOND);
}

/* A new name counts as one that the host has deleted if the overlay has copied it from there. */
static bool was_copied(const struct finder *finder, const struct change *change,
		       const struct change *parent)
{
	const bool has_host_acted = S_ISDIR(parent->host.mode)
					    ? is_during_the_run(finder, parent->host.modified)
					    : S_ISDIR(parent->base.mode);

	return (S_ISDIR(change->staged.mode) || (S_ISREG(change->staged.mode) && has_host_acted)) &&
	       has_origin(finder->changes, change);
}

static bool is_merged(const struct change *change)
{
	return S_ISDIR(change->host.mode) && S_ISDIR(change->staged.mode) && !change->is_opaque;
}

/*
 * Renaming a directory sets its change time and its new parent's modification time, and no time
 * beneath it. Where the stage would delete all of it, the benefit of the doubt is the host's.
 */
static bool is_newcomer(const struct finder *finder, const struct change *change,
			const struct change *parent)
{
	const struct version *host = &change->host;

	return parent->is_newcomer ||
	       (S_ISDIR(host->mode) && is_during_the_run(finder, host->changed) &&
		is_during_the_run(finder, parent->host.modified) &&
		(!is_merged(change) || host->changed != host->modified));
}

static struct base base_of(const struct finder *finder, const struct change *change,
			   const struct change *parent)
{
	const struct changes *changes = finder->changes;
	const struct base *kept = bases_find(&finder->bases, change->path);
	const struct version *host = &change->host;
	struct base base = {.path = change->path,
			    .mode = host->mode,
			    .inode = host->inode,
			    .links = host->links,
			    .modified = host->modified,
			    .covers = !is_merged(change)};

	/* What has stayed the host's until this run gets its base now. */
	if (kept && (kept->covers || is_merged(change) || !S_ISDIR(host->mode)))
		return *kept;
	if (!change->is_newcomer && !is_during_the_run(finder, host->changed))
		base.changed = host->changed;
	if (parent->base.covers) {
		/* Each name that the host had there has a base. */
		if (parent->base.is_kept || !S_ISDIR(parent->base.mode))
			base.mode = 0;
		base.covers = true;
	} else if (!host->mode && was_copied(finder, change, parent)) {
		base.mode = change->staged.mode;
		base.covers = !S_ISDIR(base.mode);
	}
	if (S_ISREG(base.mode) && S_ISREG(change->staged.mode) && host->mode && base.changed)
		base.digest = contents_digest(changes->host, change->path);
	return base;
}

/* The change time also moves when another name of the file comes or goes, as by our own apply. */
static bool host_is_untouched(const struct change *change)
{
	const struct base *base = &change->base;
	const struct version *host = &change->host;

	return base->changed && have_one_mode(base->mode, host->mode) &&
	       host->inode == base->inode && host->modified == base->modified &&
	       (host->changed == base->changed || host->links != base->links);
}

static bool host_is_as_it_was(const struct changes *changes, const struct change *change)
{
	const struct base *base = &change->base;
	const struct version *host = &change->host;

	/* Where both sides have removed a thing, and the stage has another type there, none is
	 * lost. */
	if (!host->mode)
		return !base->mode || S_ISDIR(change->staged.mode) ||
		       !have_one_type(base->mode, change->staged.mode);
	if (S_ISDIR(host->mode))
		return S_ISDIR(change->staged.mode) || S_ISDIR(base->mode);
	if (!have_one_mode(base->mode, host->mode))
		return false;
	return host_is_untouched(change) ||
	       (base->digest && base->digest == contents_digest(changes->host, change->path));
}

static bool is_as_the_base(const struct changes *changes, const struct change *change)
{
	const struct base *base = &change->base;

	return have_one_mode(base->mode, change->staged.mode) && base->digest &&
	       base->digest == contents_digest(changes->upper, change->path);
}

static char letter_for(const struct finder *finder, const struct change *change)
{
	const struct version *staged = &change->staged;
	const struct version *host = &change->host;

	if (!staged->mode || !host->mode)
		return staged->mode ? 'A' : host->mode ? 'D' : 0;
	if (!have_one_type(staged->mode, host->mode))
		return 'T';
	if (finder->minds_owners && (staged->owner != host->owner || staged->group != host->group))
		return 'M';
	/* The overlay copies a directory, with its mode, as soon as anything in it changes. */
	if (S_ISDIR(staged->mode))
		return have_one_mode(staged->mode, host->mode) ||
				       have_one_mode(staged->mode, change->base.mode)
			       ? 0
			       : 'M';
	if (!have_one_mode(staged->mode, host->mode))
		return 'M';
	if (staged->links == 1 && staged->changed == change->base.agreed &&
	    staged->size == host->size && host_is_untouched(change))
		return 0;
	return (S_ISREG(staged->mode) || S_ISLNK(staged->mode)) &&
			       !contents_are_equal(finder->changes, change)
		       ? 'M'
		       : 0;
}

/* Objects are only ever added, and a linked worktree may be in use where the command cannot see. */
static bool is_ignored(const struct change *change)
{
	const struct staged_repository *repository = change->repository;

	if (!repository || repository->is_deleted)
		return false;
	return change->part == PART_LOCK ||
	       (!change->staged.mode && !repository->is_new &&
		(change->part == PART_OBJECTS ||
		 repo_registers_worktree(beneath_rest(change->path, repository->root))));
}

/* A deletion may be half of a rename. */
static bool is_unsynced(const struct finder *finder, const struct change *change)
{
	if (S_ISDIR(change->staged.mode ? change->staged.mode : change->host.mode))
		return false;
	return change->base.is_unsynced ||
	       (finder->bases.was_cut &&
		(change->staged.mode ? change->staged.changed >= finder->bases.started - CLOCK_TICK
				     : !change->base.is_kept));
}

static void judge(const struct finder *finder, struct change *change, const struct change *parent)
{
	if (is_ignored(change)) {
		change->is_outdated = true;
		return;
	}
	if (change_is_gits(change)) {
		change->base.mode = change->staged.mode;
		change->letter = letter_for(finder, change);
		return;
	}
	change->is_newcomer = is_newcomer(finder, change, parent);
	change->base = base_of(finder, change, parent);
	change->letter = letter_for(finder, change);
	change->is_conflict = change->letter && !host_is_as_it_was(finder->changes, change);
	if (change->is_conflict &&
	    (change->part == PART_NOTE ||
	     (S_ISREG(change->staged.mode) && is_as_the_base(finder->changes, change)))) {
		change->letter = 0;
		change->is_conflict = false;
		change->is_outdated = true;
	}
	change->is_unsynced = change->letter && is_unsynced(finder, change);
	change->is_conflict |= change->is_unsynced;
	change->is_touched = !change->letter && S_ISREG(change->staged.mode) &&
			     change->staged.modified != change->host.modified &&
			     host_is_untouched(change);
}

/* One that has gone meanwhile is empty: a sandbox may be running. */
static int open_side(struct finder *finder, int top, const char *path, const struct version *entry,
		     int *fd)
{
	*fd = S_ISDIR(entry->mode) ? beneath_open(top, path, O_RDONLY | O_DIRECTORY) : -1;
	if (*fd < 0 && S_ISDIR(entry->mode) && errno != ENOENT)
		return error_errno(finder->err, "cannot read %s in %s", path,
				   top == finder->changes->host ? finder->changes->stage->directory
								: "the stage");
	return 0;
}

/* For a directory that either side has. */
static void find_repository(struct changes *changes, struct change *change)
{
	if (change->part != PART_OTHER)
		return;

	const struct baseline *baseline = baselines_find(&changes->baselines, change->path);
	const bool is_hosts = S_ISDIR(change->host.mode) && repo_is_at(changes->host, change->path);
	const bool is_staged = S_ISDIR(change->staged.mode);

	if (!is_hosts && !(is_staged && (baseline || repo_is_at(changes->upper, change->path))))
		return;

	struct staged_repository *repository = arena_alloc(&changes->arena, sizeof(*repository));

	*repository = (struct staged_repository){.root = change->path,
						 .baseline = baseline,
						 .is_new = !is_hosts && !baseline,
						 .is_deleted = !is_staged};
	change->repository = repository;
	LIST_ADD(&changes->arena, changes->repositories, repository);
}

static int add_child(struct finder *finder, const struct change *parent, const int sides[3],
		     const char *name, struct arena *arena, change_list *children)
{
	struct changes *changes = finder->changes;
	struct change child = {.path = *parent->path
					       ? path_join(&changes->arena, parent->path, name)
					       : arena_text(&changes->arena, name)};

	if (strlen(child.path) >= PATH_MAX) {
		error_set(finder->err, ENAMETOOLONG, "a path in the stage is over %d bytes: %s",
			  PATH_MAX - 1, child.path);
		return error_remedy(finder->err,
				    "delete it in the sandbox, or with fortify stage discard");
	}
	child.repository = parent->repository;
	if (child.repository)
		child.part = repo_part_of(beneath_rest(child.path, child.repository->root));
	if (changes_look(sides[0], name, &child.staged) < 0 ||
	    changes_look(sides[change_has_baseline(&child) ? 2 : 1], name, &child.host) < 0)
		return error_errno(finder->err, "cannot look at %s", child.path);
	if (change_has_baseline(&child) && S_ISCHR(child.host.mode))
		child.host = (struct version){0};
	changes->was_written |= child.staged.mode && child.staged.changed >= finder->bases.started;
	/* The command can make no other device. */
	child.is_whiteout = S_ISCHR(child.staged.mode);
	if (child.is_whiteout)
		child.staged = (struct version){0};
	LIST_ADD(arena, *children, child);
	return 0;
}

/* The host's own names count only where the stage has removed their directory. */
static int list_children(struct finder *finder, const struct change *parent, struct arena *arena,
			 change_list *children)
{
	AUTO_CLOSE int staged = -1;
	AUTO_CLOSE int host = -1;
	text_list names = {0};

	TRY(open_side(finder, finder->changes->upper, parent->path, &parent->staged, &staged));
	if (!change_has_baseline(parent))
		TRY(open_side(finder, finder->changes->host, parent->path, &parent->host, &host));

	AUTO_CLOSE int baseline = parent->repository && parent->repository->baseline
					  ? beneath_open(finder->changes->baseline, parent->path,
							 O_RDONLY | O_DIRECTORY)
					  : -1;
	const int sides[] = {staged, host, baseline};

	for (size_t i = 0; i < COUNT_OF(sides); i++) {
		if (sides[i] < 0 || (i > 0 && staged >= 0 && !parent->is_opaque))
			continue;

		const text_list found = fd_list_directory(arena, sides[i], ".", "");

		if (errno && errno != ENOENT)
			return error_errno(finder->err, "cannot list %s", parent->path);
		LIST_EACH(name, found)
			LIST_ADD(arena, names, *name);
	}
	text_sort(&names);
	LIST_EACH(name, names)
		if (name == names.items || !text_equal(*name, name[-1]))
			TRY(add_child(finder, parent, sides, *name, arena, children));
	return 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): the length of a path bounds it. */
static int find_beneath(struct finder *finder, const struct change *parent, bool *has_any)
{
	AUTO_ARENA struct arena arena = {0};
	struct changes *changes = finder->changes;
	change_list children = {0};

	TRY(list_children(finder, parent, &arena, &children));
	LIST_EACH(child, children) {
		const size_t index = changes->all.count;
		bool holds_changes = false;

		child->is_opaque =
			S_ISDIR(child->staged.mode) &&
			(parent->is_opaque || changes_is_opaque(changes->upper, child->path));
		if (S_ISDIR(child->staged.mode) || S_ISDIR(child->host.mode))
			find_repository(changes, child);
		judge(finder, child, parent);
		LIST_ADD(&changes->arena, changes->all, *child);
		if (S_ISDIR(child->staged.mode) || (S_ISDIR(child->host.mode) && child->letter))
			TRY(find_beneath(finder, child, &holds_changes));

		struct change *added = &changes->all.items[index];

		added->end = changes->all.count;
		added->is_implied = holds_changes && (added->letter == 'A' || added->letter == 'D');
		/* The host has removed this directory, and the stage has nothing to put in it. */
		if (!holds_changes && S_ISDIR(added->staged.mode) && !S_ISDIR(added->host.mode) &&
		    !added->base.covers) {
			added->letter = 0;
			added->is_conflict = false;
		}
		*has_any |= holds_changes || added->letter;
	}
	return 0;
}

int changes_find(const struct stage *stage, struct changes *changes, struct error *err)
{
	struct finder finder = {.changes = changes, .minds_owners = geteuid() == 0, .err = err};
	struct change top = {.path = ""};
	bool has_any = false;

	changes_free(changes);
	changes->stage = stage;
	changes->upper = fd_open_exact(path_join(&changes->arena, stage->path, STAGE_UPPER),
				       O_RDONLY | O_DIRECTORY);
	if (changes->upper < 0)
		return errno == ENOENT ? 0
				       : error_errno(err, "cannot read the stage %s", stage->path);
	changes->host = stage_open_directory(stage);
	if ((changes->host < 0 && errno != ENOENT) ||
	    changes_look(changes->upper, ".", &top.staged) < 0 ||
	    changes_look(changes->host, ".", &top.host) < 0)
		return error_errno(err, "cannot read %s", stage->directory);
	TRY(bases_read(&changes->arena, stage, &finder.bases, err));
	changes->started = finder.bases.started;
	changes->is_settled = !changes->started && !bases_have_work_mark(stage);
	changes->was_cut = finder.bases.was_cut;
	changes->baselines = baselines_read(&changes->arena, stage);
	changes->baseline = stage_open(stage, STAGE_BASELINE);
	find_repository(changes, &top);
	return find_beneath(&finder, &top, &has_any);
}

void changes_free(struct changes *changes)
{
	fd_close(&changes->upper);
	fd_close(&changes->host);
	fd_close(&changes->baseline);
	arena_free(&changes->arena);
	*changes = CHANGES_NONE;
}
