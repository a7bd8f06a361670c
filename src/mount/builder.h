/* What the files of this folder share while a tree is being built. */
#pragma once

#include "base/fd.h"
#include "base/path.h"
#include "mount/mount.h"
#include "mount/scaffold.h"

/* A copy of a share that has nothing of ours mounted on it. */
struct original {
	const struct mount_op *share;
	int tree;
};

struct builder {
	struct arena arena;
	struct mount_links links;
	const struct spec *spec;
	const struct mount_op *current; /* The op that is being carried out. */
	size_t sorted_count; /* Of its ops. In a grant, those that lie elsewhere follow. */
	struct scaffold scaffold;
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

struct builder builder_new(const struct spec *spec);
/* Takes this mount namespace over, and mounts the scaffold at PLACE. */
int builder_raise_scaffold(struct builder *builder, const char *place, struct error *err);
/* Goes on in the mount NAMESPACE of a running sandbox. */
int builder_move_in(struct builder *builder, int namespace, struct error *err);
/* A mount can be copied, or mounted on, only from within its namespace. Does nothing for -1. */
int builder_enter(int namespace);
void builder_free(struct builder *builder);

/* Makes an empty root in the scaffold; carries one op out; makes what should be read-only so. */
int root_create(struct builder *builder, struct error *err);
int root_apply(struct builder *builder, const struct mount_op *op, struct error *err);
int root_seal(struct builder *builder, struct error *err);
/* Where an op goes: NAME in DIRECTORY, which belongs to the builder. */
struct place {
	int directory;
	const char *name;
};

/* The first op whose target is PATH or sorts after it, or else the end. */
const struct mount_op *builder_first_op(const struct builder *builder, const char *path);

/* The ops whose targets lie beneath PATH, and not at it. */
#define BUILDER_EACH_BENEATH(op, builder, path)                                                    \
	for (const struct mount_op *op = builder_first_op(builder, path);                          \
	     op < (builder)->spec->mounts.items + (builder)->spec->mounts.count &&                 \
	     path_beneath(op->target, path);                                                       \
	     op++)                                                                                 \
		if (*path_beneath(op->target, path))

/* By this the table of mounts tells a view's overlay. */
#define VIEW_SOURCE "fortify-view"

/*
 * For OP, an overlay that is to go at TOP, on the detached SHARE. LAYERS are a stage's, or -1. Call
 * it in the scaffold's namespace. Returns -1 with errno set if it cannot.
 */
int overlay_create(struct builder *builder, const struct mount_op *op, const char *top, int share,
		   int layers);
int overlay_create_image(struct builder *builder, const struct mount_op *op, int source,
			 int layers);
int overlay_explain(const struct mount_op *op, struct error *err);

/* Lays one on PLACE, which is at TOP. Returns -1 with errno set if it cannot. */
int view_overlay(struct builder *builder, const struct mount_op *op, const char *top, int place);
/* Call this for each bind, once it is attached. */
int view_lay(struct builder *builder, const struct mount_op *op, struct error *err);

/* The detached mounts that ops of these kinds put at their targets. */
int source_open_bind(struct builder *builder, const struct mount_op *op, int *tree,
		     struct error *err);
/* These return it, or -1 with errno set. */
int source_open_file(struct builder *builder, const struct mount_op *op);
int source_open_listener(struct builder *builder);

/* Makes OP's target exist: as the link or directory that it asks for, or as a mount point. */
int target_prepare(struct builder *builder, const struct mount_op *op, struct place *place,
		   struct error *err);
int target_attach(struct builder *builder, const struct mount_op *op, int tree, struct error *err);
/* The error for a share whose file has lost its name: it can be neither moved nor mounted on. */
int target_refuse_deleted(const struct mount_op *op, struct error *err);

/* Replaces the unwritable *DIRECTORY at PATH by a private one that shows the same entries. */
int graft_directory(struct builder *builder, const char *path, int *directory);

/* Its name in the scaffold, in whose namespace this is to be called; or NULL with errno set. */
const char *blank_make(struct builder *builder, bool is_directory);

/* Whether PLACE is an empty directory, for which a stand-in is shown. */
bool stand_in_fits(int place);
/* These return -1 with errno set if they cannot. The first makes an empty DIRECTORY into one. */
int stand_in_fill(int directory);
int stand_in_lay(struct builder *builder, int place);

/* Call this for each bind, once its TREE is attached. */
int cover_keep_original(struct builder *builder, const struct mount_op *op, int tree,
			struct error *err);
/* What is at OP's target now, opened with O_PATH; or -1 with errno set. */
int cover_open_place(const struct builder *builder, const struct mount_op *op);
/* Whether the rule is met although cover_open_place() has just failed. */
bool cover_is_needless(const struct builder *builder, const struct mount_op *op);
/* Lays a cover on PLACE. Any OP that neither hides nor pins counts as a read-only cover. */
int cover_lay(struct builder *builder, const struct mount_op *op, int place, struct error *err);
/* Puts the pins that were made so far into force. */
int cover_fix_pins(struct builder *builder, struct error *err);
/* Puts a read-only copy of NAME, which is in the scaffold's namespace, on PLACE. Sets errno. */
int cover_with_copy(struct builder *builder, int directory, const char *name, int place);
