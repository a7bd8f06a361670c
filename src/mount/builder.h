/* What the files of this folder share while a tree is being built. */
#pragma once

#include <fcntl.h>
#include <sys/mount.h>

#include "base/fd.h"
#include "mount/mount.h"

struct builder {
	struct arena arena;
	struct mount_links links;
	/*
	 * One tmpfs, mounted over the old root where no path names it. The new root, the generated
	 * files and each private directory are binds of its entries: that is much quicker than a
	 * file system for each, and one size limit holds for them all.
	 */
	int scaffold;
	unsigned int scaffold_entries;
	int root;
	LIST(int) unsealed; /* Mounts to make read-only once everything beneath them stands. */

	/* The directory that the last target was in. */
	const char *parent_path;
	int parent;
};

/* Where an op goes: NAME in DIRECTORY, which belongs to the builder. */
struct place {
	int directory;
	const char *name;
};

/* These return a detached mount, or -1 with errno set. */
int source_new_filesystem(const char *type, const char *const *settings, unsigned int attributes);
int source_private_directory(struct builder *builder, mode_t mode);
int source_clone(int directory, const char *name);

int source_make_read_only(int tree, unsigned int flags);

/* The detached mount that OP puts at its target. */
int source_open(struct builder *builder, const struct mount_op *op, int *tree, struct error *err);

/* Makes OP's target exist: as the link or directory that it asks for, or as a mount point. */
int target_prepare(struct builder *builder, const struct mount_op *op, struct place *place,
		   struct error *err);
int target_attach(struct builder *builder, const struct mount_op *op, int tree, struct error *err);

/* Replaces the unwritable *DIRECTORY by a private one that shows the same entries. */
int graft_directory(struct builder *builder, int *directory);
