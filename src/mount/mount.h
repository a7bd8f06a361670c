/* Builds the sandbox's file tree with the descriptor-based mount calls. */
#pragma once

#include "ns/spec.h"

/* How a build deals with other processes. */
struct mount_links {
	void *context;
	/* Leaves *TREE at -1 for a bind whose source the builder can open itself. */
	int (*receive_source)(void *context, const struct mount_op *op, int *tree,
			      struct error *err);
	/* A MOUNT_EXPORT's view, a MOUNT_LISTENER's socket or a live file. Fails with -1. */
	int (*hand_out)(void *context, const struct mount_op *op, int fd);
	/* Replaces *TREE by a mount through which the file server shows it. */
	int (*have_served)(void *context, const struct mount_op *op, int *tree, struct error *err);
	struct mount_imports imports;
};

/*
 * Builds the root and makes it the only one. Needs a mount namespace of its own and a umask of 0.
 * *TMPFS becomes a descriptor of the file system that has all the sandbox's files in memory.
 */
int mount_build_root(const struct spec *spec, const struct mount_links *links, int *tmpfs,
		     struct error *err);

/* A detached copy of a bind's source, with its flags. ID_MAP is a user namespace, or -1. */
int mount_open_source(const struct mount_op *op, int id_map, int *tree, struct error *err);

/*
 * Carries a grant's ops out, which are CHANGE's, in the mount NAMESPACE of a running sandbox.
 * SOURCE is the first one's. For a process of its own in that sandbox's user namespace.
 */
int mount_add_share(const struct spec *change, int source, int namespace, struct error *err);
/* The same for a CHANGE that has only links. */
int mount_add_links(const struct spec *change, int namespace, struct error *err);
/* And for one that has only files. */
int mount_add_files(const struct spec *change, int namespace, struct error *err);
