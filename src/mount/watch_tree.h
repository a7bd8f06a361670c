/* The paths in a running sandbox whose mounts the host can take away, and the news of them. */
#pragma once

#include <stdint.h>

#include "ns/spec.h"

/* The target of an op that is kept up, or a directory above one. */
struct watch_node {
	const char *path;
	const struct mount_op *op;  /* NULL if it is only on the way. */
	const struct mount_op *pin; /* NULL if it has none. */
	struct watch_node *parent;  /* NULL for the root. */
	struct watch_node *end;	    /* Those beneath it follow it, up to here. */

	int watch; /* Of inotify; 0 if it has none. */
	struct watch_node *next_with_watch;
	bool is_due;

	/* As it was at the last look: */
	bool was_seen;
	uint64_t inode, mount;
	int anchor;	  /* Its bind, to be found wherever the host moves it; or -1. */
	const char *copy; /* The name in the scaffold of the mount that is to be put back. */
	int64_t ask_at;	  /* While it is absent: when to ask for placeholders. Otherwise 0. */
	int times_asked;
	bool is_pinned, is_orphaned, has_stand_in;
};

struct watch_tree {
	struct arena arena;
	LIST(struct watch_node) all;	    /* The root first, in the order of the ops. */
	LIST(struct watch_node *) by_watch; /* The first of those that have each. */
	LIST(struct watch_node *) due;
	int notices;	  /* From inotify; -1 while there are none. */
	bool are_partial; /* Some change would bring no notice. */
};

void watch_tree_list(struct watch_tree *watched, const mount_list *ops);

/* Has inotify tell of the names in the directory PLACE, or of the links of the file PLACE. */
void watch_tree_watch(struct watch_tree *watched, struct watch_node *node, const char *place,
		      bool is_directory);
/* Reads some notices, and makes the nodes that they are about due. */
void watch_tree_read_notices(struct watch_tree *watched);
void watch_tree_make_due(struct watch_tree *watched, struct watch_node *node);

static inline bool node_has_children(const struct watch_node *node)
{
	return node + 1 < node->end;
}

/* The node itself, and all beneath it. */
#define NODES_FROM(each, node) for (struct watch_node *each = (node); each < (node)->end; each++)
