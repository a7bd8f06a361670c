#include "mount/upkeep.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/inotify.h>

#include "base/clock.h"
#include "base/kernel.h"
#include "base/path.h"
#include "base/text.h"

enum {
	/* git and some editors delete a file before they write it anew, and a placeholder would be
	 * in their way. */
	GRACE_MS = 100,
	ASK_AGAIN_MS = 2000,
	MOST_ASKED = 5,
};

enum course {
	GO_PAST,
	GO_BENEATH,
};

int upkeep_open(struct upkeep *upkeep, const struct spec *spec, int namespace, struct error *err)
{
	upkeep->builder = builder_new(spec);
	upkeep->own_root = -1;
	upkeep->own_proc = open("/proc/self", O_PATH | O_CLOEXEC);
	spots_list(&upkeep->spots, &spec->mounts);
	return builder_move_in(&upkeep->builder, namespace, err);
}

int upkeep_listen(struct upkeep *upkeep, struct error *err)
{
	upkeep->spots.notices = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	upkeep->spots.are_partial |= upkeep->spots.notices < 0;
	LIST_EACH(op, upkeep->builder.spec->mounts)
		if (op->kind == MOUNT_BIND && op->bind.has_view && upkeep->views.count == 0)
			refresh_find_views(upkeep);
	return repair_prepare(upkeep, err);
}

/* A bind stays with its source wherever the host moves that, so the way starts at its anchor. */
static int open_spot(const struct upkeep *upkeep, const struct spot *spot)
{
	const struct spot *top = spot->parent;

	if (spot->anchor >= 0)
		return fcntl(spot->anchor, F_DUPFD_CLOEXEC, 0);
	while (top && top->anchor < 0)
		top = top->parent;
	return kernel_openat2(top ? top->anchor : upkeep->builder.root,
			      top ? path_beneath(spot->path, top->path) : spot->path,
			      O_PATH | O_NOFOLLOW | O_CLOEXEC,
			      RESOLVE_IN_ROOT | RESOLVE_NO_SYMLINKS);
}

static void watch(struct upkeep *upkeep, struct spot *spot, const struct sight *sight)
{
	AUTO_ARENA struct arena arena = {0};

	if (upkeep->spots.notices >= 0 && fchdir(upkeep->own_proc) == 0)
		spots_watch(&upkeep->spots, spot, arena_format(&arena, "fd/%d", sight->fd),
			    S_ISDIR(sight->status.stx_mode));
}

/* The first op at or beneath the absent SPOT, from NEXT on, that needs a placeholder; or NULL. */
static struct spot *next_in_need(const struct spot *spot, struct spot *next)
{
	for (; next < spot->end; next++)
		if (next->op && next->op->keeps_place &&
		    (next == spot || !mount_is_cover(next->op) || !next->op->cover.needs_parent))
			return next;
	return NULL;
}

static int miss(struct upkeep *upkeep, struct spot *spot, struct error *err)
{
	struct spot *needy = next_in_need(spot, spot);
	const int64_t now = clock_milliseconds();
	AUTO_SIGHT struct sight parent = {.fd = -1};

	SPOTS_FROM(each, spot) {
		each->was_seen = true;
		each->inode = each->mount = 0;
		each->ask_at = each == spot ? each->ask_at : 0;
	}
	/* Nothing can be made in a deleted directory. */
	if (!needy || sight_take(&parent, open_spot(upkeep, spot->parent)) < 0 ||
	    parent.status.stx_nlink == 0) {
		spot->ask_at = 0;
		return GO_PAST;
	}
	if (!spot->ask_at) {
		spot->ask_at = now + GRACE_MS;
		LIST_ADD(&upkeep->spots.arena, upkeep->absent, spot);
	}
	if (now < spot->ask_at)
		return GO_PAST;
	if (spot->times_asked++ == MOST_ASKED)
		return error_set(err, ENOENT, "%s: %s was deleted on the host", needy->op->origin,
				 needy->path);
	spot->ask_at = now + ASK_AGAIN_MS;
	for (; needy; needy = next_in_need(spot, needy + 1))
		repair_tell(upkeep, NEWS_ABSENT, needy->op);
	return GO_PAST;
}

/* Returns -1 with errno set if nothing is there. */
static int see(struct upkeep *upkeep, struct spot *spot, struct sight *sight)
{
	if (sight_take(sight, open_spot(upkeep, spot)) < 0)
		return -1;
	if (spot->anchor < 0 || spot->op->upkeep != UPKEEP_REOPEN || sight->status.stx_nlink > 0)
		return 0;
	fd_close(&spot->anchor);
	return sight_take(sight, open_spot(upkeep, spot));
}

static bool is_known_link(const struct spot *spot, const struct sight *sight)
{
	char text[PATH_MAX] = "";

	return spot->op && spot->op->kind == MOUNT_READ_ONLY &&
	       readlinkat(sight->fd, "", text, sizeof(text) - 1) > 0 &&
	       text_equal(text, spot->op->cover.link);
}

/* The host may also have renamed another covered file to here, cover and all. */
static bool is_lost(const struct spot *spot, const struct sight *sight)
{
	if (!sight_is_mount(sight))
		return true;
	if (!spot->was_seen || sight->status.stx_mnt_id == spot->mount)
		return false;
	return spot->op->upkeep == UPKEEP_COVER && mount_is_cover(spot->op);
}

static int enforce_ban(struct upkeep *upkeep, const struct spot *spot, struct error *err)
{
	AUTO_CLOSE int parent = open_spot(upkeep, spot->parent);

	unlinkat(parent, path_name(spot->path), 0);
	return error_set(err, EEXIST, "%s has appeared, and was removed", spot->path);
}

static int pin(struct upkeep *upkeep, struct spot *spot, int place, struct error *err)
{
	spot->is_pinned = true;
	return repair_cover(upkeep, spot->pin, MOUNT_PIN, place, err);
}

/* A pin does not show whether it holds. Before the first look, a loss beneath it is the only sign.
 */
static int pin_above(struct upkeep *upkeep, const struct spot *lost, struct error *err)
{
	for (struct spot *spot = lost->parent; spot; spot = spot->parent) {
		AUTO_CLOSE int place = spot->pin && !spot->is_pinned ? open_spot(upkeep, spot) : -1;

		if (place >= 0)
			TRY(pin(upkeep, spot, place, err));
	}
	return 0;
}

/* Once the host has put something in the directory, that is shown. */
static int keep_stand_in(struct upkeep *upkeep, struct spot *spot, struct sight *sight,
			 struct error *err)
{
	AUTO_SIGHT struct sight beneath = {.fd = -1};
	const int found = stand_in_look_beneath(upkeep, spot, sight, &beneath);

	spot->has_stand_in = found > 0;
	if (found <= 0)
		return found < 0 ? error_errno(err, "cannot look at %s", spot->path) : 0;
	watch(upkeep, spot, &beneath);
	if (stand_in_fits(beneath.fd))
		return 0;
	if (cover_with_copy(&upkeep->builder, beneath.fd, "", sight->fd) < 0 && errno != ENOENT)
		return error_errno(err, "cannot cover %s", spot->path);
	spot->has_stand_in = false;
	sight_take(sight, open_spot(upkeep, spot));
	return 0;
}

/* Afterwards SIGHT is what lies on top. */
static int keep_mount(struct upkeep *upkeep, struct spot *spot, struct sight *sight,
		      struct error *err)
{
	const struct mount_op *op = spot->op;

	if (op->kind == MOUNT_BAN)
		return enforce_ban(upkeep, spot, err);
	if (spot->anchor < 0 && op->upkeep != UPKEEP_FOLLOW && is_lost(spot, sight)) {
		TRY(repair_loss(upkeep, spot, sight, err));
		if (!spot->was_seen)
			TRY(pin_above(upkeep, spot, err));
		sight_take(sight, open_spot(upkeep, spot));
	}
	if (sight->fd < 0 || !sight_is_mount(sight))
		return 0;
	if (op->kind == MOUNT_READ_ONLY && op->keeps_place && !mount_hides_contents(op) &&
	    S_ISDIR(sight->status.stx_mode))
		return keep_stand_in(upkeep, spot, sight, err);
	if (op->upkeep == UPKEEP_CARRY && !spot->was_seen)
		TRY(repair_remember(upkeep, spot, sight->fd, err));
	if (spot->anchor < 0 && (op->upkeep == UPKEEP_FOLLOW ||
				 (op->upkeep == UPKEEP_REOPEN && spot_has_children(spot))))
		spot->anchor = fcntl(sight->fd, F_DUPFD_CLOEXEC, 0);
	if (op->kind != MOUNT_BIND || op->read_only || !S_ISREG(sight->status.stx_mode) ||
	    spot->is_orphaned)
		return 0;
	watch(upkeep, spot, sight);
	spot->is_orphaned =
		sight_take(sight, fd_take(&sight->fd)) == 0 && sight->status.stx_nlink == 0;
	if (spot->is_orphaned)
		repair_tell(upkeep, NEWS_ORPHANED, op);
	return 0;
}

static int keep_way(struct upkeep *upkeep, struct spot *spot, const struct sight *sight,
		    struct error *err)
{
	if (!S_ISDIR(sight->status.stx_mode)) {
		const struct spot *needy = next_in_need(spot, spot + 1);

		/* As at launch, the rule goes to what is in its way. */
		if (needy && !sight_is_mount(sight))
			TRY(repair_cover(upkeep, needy->op, MOUNT_READ_ONLY, sight->fd, err));
		return GO_PAST;
	}
	if (spot->has_stand_in)
		return GO_PAST;
	watch(upkeep, spot, sight);
	if (spot->pin && spot->was_seen && spot->inode != sight->status.stx_ino)
		TRY(pin(upkeep, spot, sight->fd, err));
	return GO_BENEATH;
}

static int look_at(struct upkeep *upkeep, struct spot *spot, struct error *err)
{
	AUTO_SIGHT struct sight sight = {.fd = -1};
	int course = GO_PAST;

	if (see(upkeep, spot, &sight) < 0) {
		if (errno == ENOENT || errno == ENOTDIR || errno == ELOOP || errno == ESTALE)
			return spot->parent ? miss(upkeep, spot, err) : GO_PAST;
		/* What is closed to us is closed to the command, until its mode changes. */
		upkeep->spots.are_partial = true;
		return errno == EACCES ? GO_PAST
				       : error_errno(err, "cannot look at %s", spot->path);
	}
	spot->ask_at = 0;
	if (S_ISLNK(sight.status.stx_mode) && !is_known_link(spot, &sight) &&
	    !(spot->op && spot->op->kind == MOUNT_BAN))
		return repair_link(upkeep, spot, &sight, err);
	if (spot->op && keep_mount(upkeep, spot, &sight, err) < 0)
		return error_context(err, spot->op->origin);
	if (sight.fd >= 0 && spot_has_children(spot))
		course = keep_way(upkeep, spot, &sight, err);
	spot->was_seen = true;
	spot->inode = sight.status.stx_ino;
	spot->mount = sight.status.stx_mnt_id;
	spot->times_asked = 0;
	return course;
}

static void wake_absent(struct upkeep *upkeep)
{
	size_t kept = 0;

	LIST_EACH(spot, upkeep->absent) {
		if ((*spot)->ask_at)
			upkeep->absent.items[kept++] = *spot;
		if ((*spot)->ask_at && clock_until((*spot)->ask_at) == 0)
			spots_make_due(&upkeep->spots, *spot);
	}
	upkeep->absent.count = kept;
}

int upkeep_look(struct upkeep *upkeep, struct error *err)
{
	wake_absent(upkeep);
	LIST_EACH(due, upkeep->spots.due) {
		(*due)->is_due = false;
		for (struct spot *spot = *due; spot < (*due)->end;) {
			const int course = look_at(upkeep, spot, err);

			TRY(course);
			spot = course == GO_BENEATH ? spot + 1 : spot->end;
		}
	}
	upkeep->spots.due.count = 0;
	return cover_fix_pins(&upkeep->builder, err);
}

int64_t upkeep_deadline(const struct upkeep *upkeep)
{
	int64_t first = 0;

	LIST_EACH(spot, upkeep->absent)
		if ((*spot)->ask_at && (!first || (*spot)->ask_at < first))
			first = (*spot)->ask_at;
	return first;
}
