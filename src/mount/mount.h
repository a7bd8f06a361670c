/* Builds the sandbox's file tree with the descriptor-based mount calls. */
#pragma once

#include "plan/plan.h"

/* Where the mounts come from that the builder cannot make itself. */
struct mount_links {
	int launcher; /* ID-mapped sources arrive here in the plan's order; listeners and exports
			 leave. */
	int opener;   /* Unless it is -1, the sources of all binds arrive here. */
	int import;   /* The mount for a MOUNT_IMPORT. */
};

/*
 * Builds the root from the plan and makes it the only one. Needs a mount namespace of its own and
 * a umask of 0.
 */
int mount_build_root(const struct plan *plan, const struct mount_links *links, struct error *err);

/* A detached copy of a bind's source, with its flags. ID_MAP is a user namespace, or -1. */
int mount_open_source(const struct mount_op *op, int id_map, int *tree, struct error *err);

/* A pin does not show whether it still holds, and each new one costs mounts for good. */
enum mount_repin {
	REPIN_NEVER,
	REPIN_AFTER_LOSS,
	REPIN_ALWAYS,
};

/*
 * Lays the covers that the host has taken away again, in the mount NAMESPACE of a running sandbox.
 * For a process of its own in that sandbox's user namespace. ENOENT: a protected path is absent.
 */
int mount_restore_covers(const struct plan *plan, int namespace, enum mount_repin repin,
			 struct error *err);
/* The same, to carry out a grant's ops, which are CHANGE's. SOURCE is the first one's. */
int mount_add_share(const struct plan *change, int source, int namespace, struct error *err);
/* The same for a CHANGE that has only links. */
int mount_add_links(const struct plan *change, int namespace, struct error *err);
