/* What upkeep does about a mount that is gone. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>

#include "base/kernel.h"
#include "base/path.h"
#include "mount/upkeep.h"

int sight_take(struct sight *sight, int fd)
{
	fd_replace(&sight->fd, fd);
	return fd < 0 ? -1
		      : statx(fd, "", AT_EMPTY_PATH,
			      STATX_TYPE | STATX_MODE | STATX_INO | STATX_NLINK | STATX_MNT_ID,
			      &sight->status);
}

void sight_close(struct sight *sight)
{
	fd_close(&sight->fd);
}

/* In a copy of the sandbox's namespace: one of the host's would keep its disks from being ejected.
 */
int repair_prepare(struct upkeep *upkeep, struct error *err)
{
	struct builder *builder = &upkeep->builder;

	if (builder->own_namespace >= 0)
		return 0;
	if (unshare(CLONE_NEWNS) < 0 || (upkeep->own_root = open("/", O_PATH | O_CLOEXEC)) < 0 ||
	    (builder->own_namespace = openat(upkeep->own_proc, "ns/mnt", O_RDONLY | O_CLOEXEC)) < 0)
		return error_errno(err, "cannot make a mount namespace");
	TRY(builder_raise_scaffold(builder, "/", err));
	return builder_move_in(builder, builder->sandbox_namespace, err);
}

void repair_tell(struct upkeep *upkeep, enum upkeep_news news, const struct mount_op *op)
{
	upkeep->tell(upkeep->context, news, (size_t)(op - upkeep->builder.spec->mounts.items));
}

static int private_copy(int directory, const char *name, uint64_t cleared)
{
	struct mount_attr attributes = {.propagation = MS_PRIVATE};
	struct mount_attr top = {.attr_clr = cleared};
	AUTO_CLOSE int tree = filesystem_clone(directory, name);

	if (tree < 0 ||
	    mount_setattr(tree, "", AT_EMPTY_PATH | AT_RECURSIVE, &attributes, sizeof(attributes)) <
		    0 ||
	    mount_setattr(tree, "", AT_EMPTY_PATH, &top, sizeof(top)) < 0)
		return -1;
	return fd_take(&tree);
}

/* Then the host may replace what lies beneath even before the first look. */
static bool can_be_made_anew(const struct mount_op *op)
{
	return op->kind == MOUNT_FILE && op->read_only && !op->file.live;
}

int repair_remember(struct upkeep *upkeep, struct watch_node *node, int place, struct error *err)
{
	struct builder *builder = &upkeep->builder;

	if (can_be_made_anew(node->op))
		return 0;
	TRY(repair_prepare(upkeep, err));

	const char *name = scaffold_next_name(&builder->scaffold);
	const int scaffold = builder->scaffold.fd;
	AUTO_CLOSE int copy = private_copy(place, "", 0);

	if (copy < 0 || builder_enter(builder->own_namespace) < 0 ||
	    (node->op->is_directory ? mkdirat(scaffold, name, 0)
				    : mknodat(scaffold, name, S_IFREG, 0)) < 0)
		return error_errno(err, "cannot keep %s in its place", node->path);
	/* A bind of a deleted file cannot be moved. That matters only if it is ever needed. */
	if (move_mount(copy, "", scaffold, name, MOVE_MOUNT_F_EMPTY_PATH) == 0)
		node->copy = name;
	return builder_enter(builder->sandbox_namespace) < 0
		       ? error_errno(err, "cannot keep %s in its place", node->path)
		       : 0;
}

int repair_cover(struct upkeep *upkeep, const struct mount_op *op, enum mount_kind kind, int place,
		 struct error *err)
{
	const struct mount_op cover = {
		.kind = kind, .target = op->target, .keeps_place = op->keeps_place};

	TRY(repair_prepare(upkeep, err));
	/* If it is gone again already, there will be another look. */
	return cover_lay(&upkeep->builder, &cover, place, err) < 0 && err->code != ENOENT
		       ? -err->code
		       : 0;
}

static int put_back(struct upkeep *upkeep, const struct watch_node *node, const struct sight *sight,
		    struct error *err)
{
	struct builder *builder = &upkeep->builder;
	AUTO_SIGHT struct sight copy = {.fd = -1};

	if ((!node->copy && !can_be_made_anew(node->op)) ||
	    (bool)S_ISDIR(sight->status.stx_mode) != node->op->is_directory)
		return error_set(err, ESTALE, "%s was replaced on the host", node->path);
	TRY(repair_prepare(upkeep, err));
	if (builder_enter(builder->own_namespace) < 0 ||
	    sight_take(&copy, node->copy ? private_copy(builder->scaffold.fd, node->copy, 0)
					 : source_open_file(builder, node->op)) < 0 ||
	    builder_enter(builder->sandbox_namespace) < 0 ||
	    (filesystem_attach(copy.fd, sight->fd) < 0 &&
	     (errno != ENOENT || copy.status.stx_nlink == 0)))
		return error_errno(err, "%s was replaced on the host, and cannot be put back",
				   node->path);
	return 0;
}

static int reopen(const struct watch_node *node, int place, struct error *err)
{
	AUTO_CLOSE int tree = private_copy(
		place, "", MOUNT_ATTR_RDONLY | (node->op->bind.devices ? MOUNT_ATTR_NODEV : 0));

	if (tree < 0 || (filesystem_attach(tree, place) < 0 && errno != ENOENT))
		return error_errno(err, "%s was replaced on the host, and cannot be shared again",
				   node->path);
	return 0;
}

/* An overlay whose lower layer was deleted cannot be listed, so the old one is of no use. */
static int overlay_again(struct upkeep *upkeep, const struct watch_node *node,
			 const struct sight *sight, struct error *err)
{
	const struct mount_op *op = node->op;

	if (!S_ISDIR(sight->status.stx_mode))
		return error_set(err, ENOTDIR, "%s was replaced on the host", node->path);
	TRY(repair_prepare(upkeep, err));
	if (view_overlay(&upkeep->builder, op, op->target, sight->fd) < 0 && errno != ENOENT)
		return op->read_only ? repair_cover(upkeep, op, MOUNT_READ_ONLY, sight->fd, err)
				     : overlay_explain(op, err);
	if (op->bind.is_scratch)
		repair_tell(upkeep, NEWS_ORPHANED, op);
	refresh_find_views(upkeep);
	return 0;
}

/* What OP hides if links are followed, or NULL. */
static const char *hidden_path(struct arena *arena, const struct mount_op *op)
{
	if (op->kind == MOUNT_HIDDEN)
		return op->target;
	return op->kind == MOUNT_READ_ONLY && op->cover.hidden_rest
		       ? path_join(arena, op->target, op->cover.hidden_rest)
		       : NULL;
}

/* No notice will tell when that is replaced in turn. */
static int hide_wherever_it_is(struct upkeep *upkeep, const struct mount_op *op, const char *path,
			       struct error *err)
{
	AUTO_SIGHT struct sight end = {.fd = -1};

	upkeep->watched.are_partial = true;
	if (sight_take(&end, kernel_openat2(upkeep->builder.root, path, O_PATH | O_CLOEXEC,
					    RESOLVE_IN_ROOT)) < 0 ||
	    (sight_is_mount(&end) && !(end.status.stx_mode & ACCESSPERMS)))
		return 0;
	return repair_cover(upkeep, op, MOUNT_HIDDEN, end.fd, err);
}

int repair_link(struct upkeep *upkeep, struct watch_node *node, const struct sight *sight,
		struct error *err)
{
	AUTO_ARENA struct arena arena = {0};

	NODES_FROM(each, node) {
		const struct mount_op *op = each->op;
		const char *hidden = op ? hidden_path(&arena, op) : NULL;

		if (!op || op->kind == MOUNT_BLOCKED_PROGRAM || op->upkeep == UPKEEP_FOLLOW)
			continue;
		if (!hidden || op->keeps_place) {
			error_set(err, ELOOP, "%s has become a link that the rule does not follow",
				  node->path);
			return error_context(err, op->origin);
		}
		if (hide_wherever_it_is(upkeep, op, hidden, err) < 0)
			return error_context(err, op->origin);
	}
	if (!node->op || sight_is_mount(sight))
		return 0;
	return repair_cover(upkeep, node->op,
			    node->op->kind == MOUNT_BLOCKED_PROGRAM ? MOUNT_BLOCKED_PROGRAM
								    : MOUNT_READ_ONLY,
			    sight->fd, err);
}

static int cover_again(struct upkeep *upkeep, const struct mount_op *op, const struct sight *sight,
		       struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const char *rest = op->kind == MOUNT_READ_ONLY && !S_ISLNK(sight->status.stx_mode)
				   ? op->cover.hidden_rest
				   : NULL;

	if (rest && *rest && !op->keeps_place)
		return hide_wherever_it_is(upkeep, op, hidden_path(&arena, op), err);
	return repair_cover(upkeep, op,
			    rest	      ? MOUNT_HIDDEN
			    : mount_hides(op) ? op->kind
					      : MOUNT_READ_ONLY,
			    sight->fd, err);
}

int repair_loss(struct upkeep *upkeep, struct watch_node *node, const struct sight *sight,
		struct error *err)
{
	NODES_FROM(each, node)
		fd_close(&each->anchor);
	switch (node->op->upkeep) {
	case UPKEEP_OVERLAY:
		return overlay_again(upkeep, node, sight, err);
	case UPKEEP_COVER:
		return cover_again(upkeep, node->op, sight, err);
	case UPKEEP_REOPEN:
		return reopen(node, sight->fd, err);
	case UPKEEP_CARRY:
		return put_back(upkeep, node, sight, err);
	case UPKEEP_FOLLOW:
	case UPKEEP_NONE:
		break;
	}
	return 0;
}
