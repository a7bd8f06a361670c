/* What the files of this folder share while a tree is being built. */
#pragma once

#include <fcntl.h>
#include <sys/mount.h>

#include "base/fd.h"
#include "mount/mount.h"

/* A copy of a share that has nothing of ours mounted on it. */
struct original {
	const struct mount_op *share;
	int tree;
};

struct builder {
	struct arena arena;
	struct mount_links links;
	const struct plan *plan;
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

	int pins;			 /* The directory that holds them, once there is one. */
	LIST(struct original) originals; /* Of the shares above the current op, the deepest last. */
	/* In a running sandbox the scaffold has a mount namespace of its own. Otherwise both are
	 * -1. */
	int own_namespace, sandbox_namespace;
};

#define AUTO_BUILDER __attribute__((cleanup(builder_free)))

struct builder builder_new(const struct plan *plan);
/* Takes this mount namespace over, and mounts the scaffold at PLACE. */
int builder_raise_scaffold(struct builder *builder, const char *place, struct error *err);
/* A name in the scaffold that is still free. */
const char *builder_next_name(struct builder *builder);
void builder_free(struct builder *builder);

/* Makes an empty root in the scaffold; carries one op out; makes what should be read-only so. */
int root_create(struct builder *builder, struct error *err);
int root_apply(struct builder *builder, const struct mount_op *op, struct error *err);
int root_seal(struct builder *builder, struct error *err);
/* Carries one op of a direct plan out. */
int direct_apply(struct builder *builder, const struct mount_op *op, struct error *err);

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
/* The mount for a MOUNT_OVERLAY. */
int scratch_layers(struct builder *builder, const struct mount_op *op, int *tree,
		   struct error *err);
/* Replaces *TREE by an overlay on it. */
int scratch_overlay(struct builder *builder, const struct mount_op *op, int *tree,
		    struct error *err);

/* The detached mount that OP puts at its target. */
int source_open(struct builder *builder, const struct mount_op *op, int *tree, struct error *err);

/* Makes OP's target exist: as the link or directory that it asks for, or as a mount point. */
int target_prepare(struct builder *builder, const struct mount_op *op, struct place *place,
		   struct error *err);
int target_attach(struct builder *builder, const struct mount_op *op, int tree, struct error *err);
/* The error for a share whose file has lost its name: it can be neither moved nor mounted on. */
int target_refuse_deleted(const struct mount_op *op, struct error *err);

/* Replaces the unwritable *DIRECTORY by a private one that shows the same entries. */
int graft_directory(struct builder *builder, int *directory);

/* Call this for each bind, once its TREE is attached. */
int cover_keep_original(struct builder *builder, const struct mount_op *op, int tree,
			struct error *err);
/* What is at OP's target now, opened with O_PATH; or -1 with errno set. */
int cover_open_place(const struct builder *builder, const struct mount_op *op);
/* Whether the rule is met although cover_open_place() has just failed. */
bool cover_is_needless(const struct builder *builder, const struct mount_op *op);
/* Hides PLACE, pins it, or for any other kind of op makes it read-only. */
int cover_lay(struct builder *builder, const struct mount_op *op, int place, struct error *err);
/* Puts the pins that were made so far into force. */
int cover_fix_pins(struct builder *builder, struct error *err);
