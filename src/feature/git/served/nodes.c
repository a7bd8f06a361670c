/* The files that the kernel knows of, and where they are on the host. */
#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/kernel.h"
#include "base/text.h"
#include "feature/git/served/volume.h"

static int compare_nodes(const void *left_node, const void *right_node)
{
	const struct node *left = left_node;
	const struct node *right = right_node;

	if (left->parent != right->parent)
		return (uintptr_t)left->parent < (uintptr_t)right->parent ? -1 : 1;
	return strcmp(left->name, right->name);
}

static struct node *find_child(const struct volume *volume, const struct node *parent,
			       const char *name)
{
	const struct node key = {.parent = (struct node *)parent, .name = (char *)name};
	struct node **found = tfind(&key, &volume->nodes, compare_nodes);

	return found ? *found : NULL;
}

struct node *node_of(fuse_req_t request, fuse_ino_t number)
{
	struct volume *volume = fuse_req_userdata(request);

	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives back what we gave it. */
	return number == FUSE_ROOT_ID ? &volume->root : (struct node *)(uintptr_t)number;
}

void node_release(struct volume *volume, struct node *node, uint64_t uses)
{
	while (node && node != &volume->root && (node->uses -= uses) == 0) {
		struct node *parent = node->parent;

		if (parent)
			tdelete(node, &volume->nodes, compare_nodes);
		free(node->name);
		free(node);
		node = parent;
		uses = 1;
	}
}

void node_set_own(struct volume *volume, struct node *node, bool is_own)
{
	const bool was_own = node->is_own;

	node->is_own = is_own;
	node->uses += is_own;
	node_release(volume, node, was_own);
}

void node_move(struct volume *volume, struct node *node, struct node *parent, const char *name)
{
	struct node *former = node->parent;

	if (former)
		tdelete(node, &volume->nodes, compare_nodes);
	free(node->name);
	node->parent = parent;
	node->name = served_needed(strdup(parent ? name : ""));
	if (parent) {
		parent->uses++;
		served_needed(tsearch(node, &volume->nodes, compare_nodes));
	}
	node_release(volume, former, 1);
	if (!parent)
		node_set_own(volume, node, false);
}

void node_become(struct node *node, const struct statx *status)
{
	node->inode = status->stx_ino;
	node->birth = status->stx_btime;
	node->type = status->stx_mode & S_IFMT;
}

/* The number of an inode is soon given to another file. A mere directory is known by its path. */
static bool is_same(const struct node *node, const struct statx *status)
{
	return node->type == (status->stx_mode & S_IFMT) &&
	       ((S_ISDIR(node->type) && !node->is_own) ||
		(node->inode == status->stx_ino && node->birth.tv_sec == status->stx_btime.tv_sec &&
		 node->birth.tv_nsec == status->stx_btime.tv_nsec));
}

const char *node_path(struct arena *arena, const struct volume *volume, const struct node *node)
{
	const char *path = "";

	for (; node->parent; node = node->parent)
		path = *path ? arena_format(arena, "%s/%s", node->name, path) : node->name;
	return node == &volume->root ? arena_text(arena, path) : NULL;
}

struct node *node_at(const struct volume *volume, const char *path)
{
	AUTO_ARENA struct arena arena = {0};
	const text_list names = text_split(&arena, path, "/");
	struct node *node = (struct node *)&volume->root;

	LIST_EACH(name, names)
		node = node ? find_child(volume, node, *name) : NULL;
	return node;
}

static bool is_made(const void *volume, const char *owner)
{
	const struct node *node = node_at(volume, owner);

	return node && node->is_own;
}

struct git_entry spot_entry(struct spot *spot, bool is_directory)
{
	return guard_find(&spot->arena, spot->volume->guard, spot->path, is_directory, is_made,
			  spot->volume);
}

/* Git prunes a worktree that it cannot see, unless that is locked. */
bool spot_is_lock_note(struct spot *spot)
{
	return text_equal(spot->name, "locked") && spot->parent->parent &&
	       text_equal(spot->parent->parent->name, "worktrees") &&
	       spot_entry(spot, false).is_foreign;
}

int spot_look(struct spot *spot)
{
	const unsigned int wanted = STATX_BASIC_STATS | STATX_BTIME;
	struct volume *volume = spot->volume;

	if (spot_is_lock_note(spot)) {
		statx(volume->lock_note, "", AT_EMPTY_PATH, wanted, &spot->status);
		spot->status.stx_nlink = 1;
	} else if (spot->directory < 0 || statx(spot->directory, spot->name, AT_SYMLINK_NOFOLLOW,
						wanted, &spot->status) < 0) {
		if (spot->directory >= 0 && errno != ENOENT)
			return -errno;
		spot->status = (struct statx){0};
		passing_show_stand_in(spot);
	}
	spot->node = *spot->path ? find_child(volume, spot->parent, spot->name) : &volume->root;
	if (spot->node && *spot->path && !is_same(spot->node, &spot->status)) {
		node_move(volume, spot->node, NULL, NULL);
		spot->node = NULL;
	}
	return 0;
}

/* The host's git must not see the command's MERGE_RR, which is therefore a draft by another name.
 */
static void divert_rerere(struct spot *spot, const char *above)
{
	if (!text_equal(spot->name, "MERGE_RR") || spot_entry(spot, false).kind != GIT_DROPPED ||
	    beneath_type(spot->directory, spot->name))
		return;
	spot->name = arena_format(&spot->arena, "tmp_rerere_%d", getpid());
	spot->path = beneath_join(&spot->arena, above, spot->name);
}

int spot_open(struct spot *spot, struct volume *volume, struct node *parent, const char *name)
{
	const char *above = node_path(&spot->arena, volume, parent);

	spot->volume = volume;
	if (!above)
		return -ESTALE;
	spot->parent = parent;
	parent->uses++;
	spot->name = arena_text(&spot->arena, name);
	spot->path = text_equal(name, ".") ? above : beneath_join(&spot->arena, above, name);
	if (*above && guard_hides(volume->guard, above))
		return -EACCES;
	if (!volume->guard->is_work_tree && strcasecmp(spot->path, GIT_OWN_FOLDER) == 0)
		return -ENOENT;
	spot->directory =
		*above ? kernel_openat2(volume->top, above, O_PATH | O_DIRECTORY | O_CLOEXEC,
					RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS)
		       : volume->top;
	if (spot->directory < 0 && !(errno == ENOENT && volume->stand_ins))
		return -errno;
	divert_rerere(spot, above);
	packs_divert_draft(spot);
	return spot_look(spot);
}

int spot_open_node(struct spot *spot, struct volume *volume, struct node *node)
{
	if (node == &volume->root)
		return spot_open(spot, volume, node, ".");
	if (!node->parent)
		return -ESTALE;
	TRY(spot_open(spot, volume, node->parent, node->name));
	return spot->node == node ? 0 : -ESTALE;
}

struct node *spot_hold(struct spot *spot)
{
	if (!spot->node) {
		spot->node = served_needed(calloc(1, sizeof(*spot->node)));
		spot->node->fd = -1;
		node_become(spot->node, &spot->status);
		node_move(spot->volume, spot->node, spot->parent, spot->name);
	}
	spot->node->uses++;
	return spot->node;
}

void spot_close(struct spot *spot)
{
	if (spot->parent) {
		if (spot->directory != spot->volume->top)
			fd_close_if_set(&spot->directory);
		node_release(spot->volume, spot->parent, 1);
	}
	arena_free(&spot->arena);
}
