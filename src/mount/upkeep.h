/*
 * Mends a running sandbox's tree after the host has replaced what its mounts lie on. For a process
 * of its own in that sandbox's user namespace. All of it touches file systems, which can stall.
 */
#pragma once

#include <sys/stat.h>

#include "mount/builder.h"
#include "mount/watch_tree.h"

enum upkeep_news {
	NEWS_ABSENT,   /* The op needs a placeholder. */
	NEWS_ORPHANED, /* What the command has written there has lost its name. */
};

struct upkeep {
	/* Set by its owner. OP is an index. */
	void (*tell)(void *context, enum upkeep_news news, size_t op);
	void *context;

	struct builder builder;
	struct watch_tree watched;
	int own_proc; /* This process in the host's /proc. */
	int own_root; /* A private copy of the sandbox's tree, once the scaffold stands. */
	LIST(struct watch_node *) absent;
	LIST(int) views; /* Their overlays. */
};

int upkeep_open(struct upkeep *upkeep, const struct spec *spec, int namespace, struct error *err);
/* From here on, looks also ask inotify for notices. */
int upkeep_listen(struct upkeep *upkeep, struct error *err);

/* Looks at the nodes that are due, and at all beneath them. Fails if a rule no longer holds. */
int upkeep_look(struct upkeep *upkeep, struct error *err);
/* When an absent node will be due, or 0. */
int64_t upkeep_deadline(const struct upkeep *upkeep);

void refresh_find_views(struct upkeep *upkeep);
/* Lets them show what the host has changed. */
void refresh_views(const struct upkeep *upkeep);

/* Between upkeep.c and repair.c: */

/* What is at a node now. */
struct sight {
	int fd;
	struct statx status;
};

/* Makes the scaffold, unless it stands. */
int repair_prepare(struct upkeep *upkeep, struct error *err);
void repair_tell(struct upkeep *upkeep, enum upkeep_news news, const struct mount_op *op);
/* Keeps a copy of a mount that may have to be put back. */
int repair_remember(struct upkeep *upkeep, struct watch_node *node, int place, struct error *err);
/* Does what the node's op says, now that its mount is gone. */
int repair_loss(struct upkeep *upkeep, struct watch_node *node, const struct sight *sight,
		struct error *err);
/* For a node that is a link which the plan did not know. */
int repair_link(struct upkeep *upkeep, struct watch_node *node, const struct sight *sight,
		struct error *err);
/* Lays a cover of that KIND on PLACE, for the sake of OP. */
int repair_cover(struct upkeep *upkeep, const struct mount_op *op, enum mount_kind kind, int place,
		 struct error *err);

/* Returns 1 if SIGHT is a stand-in, and then sees the host's directory; or 0; or -1 with errno set.
 */
int stand_in_look_beneath(struct upkeep *upkeep, const struct watch_node *node,
			  const struct sight *sight, struct sight *beneath);

static inline bool sight_is_mount(const struct sight *sight)
{
	return sight->status.stx_attributes & STATX_ATTR_MOUNT_ROOT;
}

/* Takes FD over, which may be -1. Returns -1 with errno set if there is nothing to see. */
int sight_take(struct sight *sight, int fd);
void sight_close(struct sight *sight);

#define AUTO_SIGHT __attribute__((cleanup(sight_close)))
