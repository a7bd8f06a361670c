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
	watch_tree_list(&upkeep->watched, &spec->mounts);
	return builder_move_in(&upkeep->builder, namespace, err);
}

int upkeep_listen(struct upkeep *upkeep, struct error *err)
{
	upkeep->watched.notices = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	upkeep->watched.are_partial |= upkeep->watched.notices < 0;
	LIST_EACH(op, upkeep->builder.spec->mounts)
		if (op->kind == MOUNT_BIND && op->bind.has_view && upkeep->views.count == 0)
			refresh_find_views(upkeep);
	return repair_prepare(upkeep, err);
}

/* A bind stays with its source wherever the host moves that, so the way starts at its anchor. */
static int open_node(const struct upkeep *upkeep, const struct watch_node *node)
{
	const struct watch_node *top = node->parent;

	if (node->anchor >= 0)
		return fcntl(node->anchor, F_DUPFD_CLOEXEC, 0);
	while (top && top->anchor < 0)
		top = top->parent;
	return kernel_openat2(top ? top->anchor : upkeep->builder.root,
			      top ? path_beneath(node->path, top->path) : node->path,
			      O_PATH | O_NOFOLLOW | O_CLOEXEC,
			      RESOLVE_IN_ROOT | RESOLVE_NO_SYMLINKS);
}

static void watch(struct upkeep *upkeep, struct watch_node *node, const struct sight *sight)
{
	AUTO_ARENA struct arena arena = {0};

	if (upkeep->watched.notices >= 0 && fchdir(upkeep->own_proc) == 0)
		watch_tree_watch(&upkeep->watched, node, arena_format(&arena, "fd/%d", sight->fd),
				 S_ISDIR(sight->status.stx_mode));
}

/* The first op at or beneath the absent NODE, from NEXT on, that needs a placeholder; or NULL. */
static struct watch_node *next_in_need(const struct watch_node *node, struct watch_node *next)
{
	for (; next < node->end; next++)
		if (next->op && next->op->keeps_place &&
		    (next == node || !mount_is_cover(next->op) || !next->op->cover.needs_parent))
			return next;
	return NULL;
}

static int miss(struct upkeep *upkeep, struct watch_node *node, struct error *err)
{
	struct watch_node *needy = next_in_need(node, node);
	const int64_t now = clock_milliseconds();
	AUTO_SIGHT struct sight parent = {.fd = -1};

	NODES_FROM(each, node) {
		each->was_seen = true;
		each->inode = each->mount = 0;
		each->ask_at = each == node ? each->ask_at : 0;
	}
	/* Nothing can be made in a deleted directory. */
	if (!needy || sight_take(&parent, open_node(upkeep, node->parent)) < 0 ||
	    parent.status.stx_nlink == 0) {
		node->ask_at = 0;
		return GO_PAST;
	}
	if (!node->ask_at) {
		node->ask_at = now + GRACE_MS;
		LIST_ADD(&upkeep->watched.arena, upkeep->absent, node);
	}
	if (now < node->ask_at)
		return GO_PAST;
	if (node->times_asked++ == MOST_ASKED)
		return error_set(err, ENOENT, "%s: %s was deleted on the host", needy->op->origin,
				 needy->path);
	node->ask_at = now + ASK_AGAIN_MS;
	for (; needy; needy = next_in_need(node, needy + 1))
		repair_tell(upkeep, NEWS_ABSENT, needy->op);
	return GO_PAST;
}

/* Returns -1 with errno set if nothing is there. */
static int see(struct upkeep *upkeep, struct watch_node *node, struct sight *sight)
{
	if (sight_take(sight, open_node(upkeep, node)) < 0)
		return -1;
	if (node->anchor < 0 || node->op->upkeep != UPKEEP_REOPEN || sight->status.stx_nlink > 0)
		return 0;
	fd_close(&node->anchor);
	return sight_take(sight, open_node(upkeep, node));
}

static bool is_known_link(const struct watch_node *node, const struct sight *sight)
{
	char text[PATH_MAX] = "";

	return node->op && node->op->kind == MOUNT_READ_ONLY &&
	       readlinkat(sight->fd, "", text, sizeof(text) - 1) > 0 &&
	       text_equal(text, node->op->cover.link);
}

/* The host may also have renamed another covered file to here, cover and all. */
static bool is_lost(const struct watch_node *node, const struct sight *sight)
{
	if (!sight_is_mount(sight))
		return true;
	if (!node->was_seen || sight->status.stx_mnt_id == node->mount)
		return false;
	return node->op->upkeep == UPKEEP_COVER && mount_is_cover(node->op);
}

static int enforce_ban(struct upkeep *upkeep, const struct watch_node *node, struct error *err)
{
	AUTO_CLOSE int parent = open_node(upkeep, node->parent);

	unlinkat(parent, path_name(node->path), 0);
	return error_set(err, EEXIST, "%s has appeared, and was removed", node->path);
}

static int pin(struct upkeep *upkeep, struct watch_node *node, int place, struct error *err)
{
	node->is_pinned = true;
	return repair_cover(upkeep, node->pin, MOUNT_PIN, place, err);
}

/* A pin does not show whether it holds. Before the first look, a loss beneath it is the only sign.
 */
static int pin_above(struct upkeep *upkeep, const struct watch_node *lost, struct error *err)
{
	for (struct watch_node *node = lost->parent; node; node = node->parent) {
		AUTO_CLOSE int place = node->pin && !node->is_pinned ? open_node(upkeep, node) : -1;

		if (place >= 0)
			TRY(pin(upkeep, node, place, err));
	}
	return 0;
}

/* Once the host has put something in the directory, that is shown. */
static int keep_stand_in(struct upkeep *upkeep, struct watch_node *node, struct sight *sight,
			 struct error *err)
{
	AUTO_SIGHT struct sight beneath = {.fd = -1};
	const int found = stand_in_look_beneath(upkeep, node, sight, &beneath);

	node->has_stand_in = found > 0;
	if (found <= 0)
		return found < 0 ? error_errno(err, "cannot look at %s", node->path) : 0;
	watch(upkeep, node, &beneath);
	if (stand_in_fits(beneath.fd))
		return 0;
	if (cover_with_copy(&upkeep->builder, beneath.fd, "", sight->fd) < 0 && errno != ENOENT)
		return error_errno(err, "cannot cover %s", node->path);
	node->has_stand_in = false;
	sight_take(sight, open_node(upkeep, node));
	return 0;
}

/* Afterwards SIGHT is what lies on top. */
static int keep_mount(struct upkeep *upkeep, struct watch_node *node, struct sight *sight,
		      struct error *err)
{
	const struct mount_op *op = node->op;

	if (op->kind == MOUNT_BAN)
		return enforce_ban(upkeep, node, err);
	if (node->anchor < 0 && op->upkeep != UPKEEP_FOLLOW && is_lost(node, sight)) {
		TRY(repair_loss(upkeep, node, sight, err));
		if (!node->was_seen)
			TRY(pin_above(upkeep, node, err));
		sight_take(sight, open_node(upkeep, node));
	}
	if (sight->fd < 0 || !sight_is_mount(sight))
		return 0;
	if (op->kind == MOUNT_READ_ONLY && op->keeps_place && !mount_hides_contents(op) &&
	    S_ISDIR(sight->status.stx_mode))
		return keep_stand_in(upkeep, node, sight, err);
	if (op->upkeep == UPKEEP_CARRY && !node->was_seen)
		TRY(repair_remember(upkeep, node, sight->fd, err));
	if (node->anchor < 0 && (op->upkeep == UPKEEP_FOLLOW ||
				 (op->upkeep == UPKEEP_REOPEN && node_has_children(node))))
		node->anchor = fcntl(sight->fd, F_DUPFD_CLOEXEC, 0);
	if (op->kind != MOUNT_BIND || op->read_only || !S_ISREG(sight->status.stx_mode) ||
	    node->is_orphaned)
		return 0;
	watch(upkeep, node, sight);
	node->is_orphaned =
		sight_take(sight, fd_take(&sight->fd)) == 0 && sight->status.stx_nlink == 0;
	if (node->is_orphaned)
		repair_tell(upkeep, NEWS_ORPHANED, op);
	return 0;
}

static int keep_way(struct upkeep *upkeep, struct watch_node *node, const struct sight *sight,
		    struct error *err)
{
	if (!S_ISDIR(sight->status.stx_mode)) {
		const struct watch_node *needy = next_in_need(node, node + 1);

		/* As at launch, the rule goes to what is in its way. */
		if (needy && !sight_is_mount(sight))
			TRY(repair_cover(upkeep, needy->op, MOUNT_READ_ONLY, sight->fd, err));
		return GO_PAST;
	}
	if (node->has_stand_in)
		return GO_PAST;
	watch(upkeep, node, sight);
	if (node->pin && node->was_seen && node->inode != sight->status.stx_ino)
		TRY(pin(upkeep, node, sight->fd, err));
	return GO_BENEATH;
}

static int look_at(struct upkeep *upkeep, struct watch_node *node, struct error *err)
{
	AUTO_SIGHT struct sight sight = {.fd = -1};
	int course = GO_PAST;

	if (see(upkeep, node, &sight) < 0) {
		if (errno == ENOENT || errno == ENOTDIR || errno == ELOOP || errno == ESTALE)
			return node->parent ? miss(upkeep, node, err) : GO_PAST;
		/* What is closed to us is closed to the command, until its mode changes. */
		upkeep->watched.are_partial = true;
		return errno == EACCES ? GO_PAST
				       : error_errno(err, "cannot look at %s", node->path);
	}
	node->ask_at = 0;
	if (S_ISLNK(sight.status.stx_mode) && !is_known_link(node, &sight) &&
	    !(node->op && node->op->kind == MOUNT_BAN))
		return repair_link(upkeep, node, &sight, err);
	if (node->op && keep_mount(upkeep, node, &sight, err) < 0)
		return error_context(err, node->op->origin);
	if (sight.fd >= 0 && node_has_children(node))
		course = keep_way(upkeep, node, &sight, err);
	node->was_seen = true;
	node->inode = sight.status.stx_ino;
	node->mount = sight.status.stx_mnt_id;
	node->times_asked = 0;
	return course;
}

static void wake_absent(struct upkeep *upkeep)
{
	size_t kept = 0;

	LIST_EACH(node, upkeep->absent) {
		if ((*node)->ask_at)
			upkeep->absent.items[kept++] = *node;
		if ((*node)->ask_at && clock_until((*node)->ask_at) == 0)
			watch_tree_make_due(&upkeep->watched, *node);
	}
	upkeep->absent.count = kept;
}

int upkeep_look(struct upkeep *upkeep, struct error *err)
{
	wake_absent(upkeep);
	LIST_EACH(due, upkeep->watched.due) {
		(*due)->is_due = false;
		for (struct watch_node *node = *due; node < (*due)->end;) {
			const int course = look_at(upkeep, node, err);

			TRY(course);
			node = course == GO_BENEATH ? node + 1 : node->end;
		}
	}
	upkeep->watched.due.count = 0;
	return cover_fix_pins(&upkeep->builder, err);
}

int64_t upkeep_deadline(const struct upkeep *upkeep)
{
	int64_t first = 0;

	LIST_EACH(node, upkeep->absent)
		if ((*node)->ask_at && (!first || (*node)->ask_at < first))
			first = (*node)->ask_at;
	return first;
}
