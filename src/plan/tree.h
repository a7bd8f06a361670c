/* Questions about a sorted list of mount ops. Paths are clean. */
#pragma once

#include "plan/plan.h"

/* Parents first; at one place, the op that should be kept comes first. */
void tree_sort(mount_list *ops);

/* How little an op gives away, for choosing between two at one place. */
int tree_strictness(const struct mount_op *op);

/* The first op whose target is PATH, or NULL. */
const struct mount_op *tree_at(const mount_list *ops, const char *path);

/* The deepest mount at or above PATH; NULL where that is the sandbox's own empty root. */
const struct mount_op *tree_holder(const mount_list *ops, const char *path);

/* The one that OP itself lies in. */
const struct mount_op *tree_holder_above(const mount_list *ops, const struct mount_op *op);

/*
 * Follows the links that the ops make. One at the very end is followed only if its rank is at most
 * LAST_RANK. NULL for a loop.
 */
const char *tree_resolve(struct arena *arena, const mount_list *ops, const char *path,
			 enum mount_rank last_rank);

/* The host path that shows at PATH inside, or NULL. */
const char *tree_host_path(struct arena *arena, const mount_list *ops, const char *path);

/* A place inside where HOST_PATH shows, the same place if possible, or NULL. */
const char *tree_inside_path(struct arena *arena, const mount_list *ops, const char *host_path);

/* The first op whose target is PATH or lies beneath it, or NULL. */
const struct mount_op *tree_first_beneath(const mount_list *ops, const char *path);
/* The binds, turned around: each target is on the host, and each source inside. */
mount_list tree_by_source(struct arena *arena, const mount_list *ops);
/* Whether writes beneath OP, which may be NULL, reach the host. */
bool tree_writes_host(const struct mount_op *op);

/* Whether OP is a bind of what HOLDER, which may be NULL, shows at that place anyway. */
bool tree_shows_the_same(const struct mount_op *op, const struct mount_op *holder);

/* For a writable file that lies in the read-only root: its directory, to be made a private one. */
const char *tree_room_beside(struct arena *arena, const mount_list *ops, const struct mount_op *op);
