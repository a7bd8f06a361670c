/* The mount ops of a spec. Paths are clean, and cross no link. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/arena.h"

/*
 * The origin of what no option asked for. Otherwise an origin is the option, as it was typed.
 * Origins are only ever shown; what code must know of one is its enum mount_cause.
 */
#define ORIGIN_DEFAULT "default"

/* A socket that is granted is mounted here, and a link to it at its own path. */
#define GRANTED_SOCKETS "/dev/.sockets"

/* Each says which member of the op's union it has, if any. */
enum mount_kind {
	MOUNT_BIND,	 /* bind: a path of the host, with everything mounted beneath it. */
	MOUNT_IMAGE,	 /* bind: an overlay of directories in such a path. */
	MOUNT_TMPFS,	 /* tmpfs: an empty directory in memory. */
	MOUNT_EXPORT,	 /* tmpfs: the same, of which the launcher is handed read-only views. */
	MOUNT_IMPORT,	 /* import: such a view, from a sidecar's sandbox. */
	MOUNT_DIRECTORY, /* A plain directory in whatever holds it. */
	MOUNT_FILE,	 /* file: a generated one. */
	MOUNT_SYMLINK,	 /* link */
	MOUNT_PROC,
	MOUNT_DEVPTS,
	MOUNT_MQUEUE,
	MOUNT_LISTENER, /* listener: a socket that init makes, and hands to the launcher. */
	/* cover: these lie on what is at the target already. */
	MOUNT_READ_ONLY,       /* The same thing, read-only. */
	MOUNT_HIDDEN,	       /* A blank of the same type that no one may open. */
	MOUNT_BLOCKED_PROGRAM, /* A blank that gives 126 to whoever runs it. */
	MOUNT_PASSAGE,	       /* A hidden directory that can be crossed, to the shares in it. */
	MOUNT_PIN, /* Nothing visible, but the directory can be neither moved nor deleted. */
	MOUNT_BAN, /* Nothing at all. The sandbox must end if something appears there. */
};

/* Of two ops for one place, the higher rank is kept. */
enum mount_rank {
	RANK_CROSSED, /* A host link that a shared path was named through. */
	RANK_DEFAULT,
	RANK_ASKED,
};

/* What an op's origin is, as far as that changes what is done. It goes wherever the origin goes. */
enum mount_cause {
	CAUSE_OTHER,
	CAUSE_DEFAULT,	    /* ORIGIN_DEFAULT */
	CAUSE_ARGUMENT,	    /* --share-args */
	CAUSE_PLACED_SHARE, /* --ro-at or --rw-at */
	CAUSE_GIT_GUARD,    /* --protect-git */
};

/* The host takes a mount away when it replaces what that lies on. This is what is done then. */
enum mount_upkeep {
	UPKEEP_NONE,
	UPKEEP_COVER,	/* The new thing is covered. For a bind that means read-only. */
	UPKEEP_REOPEN,	/* The new thing is made writable. */
	UPKEEP_CARRY,	/* The same mount is put back. */
	UPKEEP_OVERLAY, /* The new directory gets an overlay of its own. */
	UPKEEP_FOLLOW,	/* This bind cannot be lost, but its source can be renamed or deleted. */
};

/* What the launcher has a MOUNT_LISTENER served by. */
enum listener_server {
	LISTENER_COMPOSITOR,
	LISTENER_WAYLAND_FILTER,
	LISTENER_SOUND_FILTER,
	LISTENER_X11,
	LISTENER_OUTSIDE, /* It is a SOCK_SEQPACKET one. */
};

/* What a MOUNT_FILE is for, if the launcher is handed a descriptor of it. Its times start at 0. */
enum live_file {
	LIVE_NONE,
	LIVE_REFUSALS,
	LIVE_SANITIZER,
};

struct mount_op {
	enum mount_kind kind;
	enum mount_rank rank;
	const char *target;
	const char *origin;
	bool read_only;
	bool is_directory;
	enum mount_upkeep upkeep;
	bool keeps_place;    /* If the host deletes what it lies on, a placeholder is made. */
	bool is_carried;     /* In a grant: the sandbox has this mount, which is to stay on top. */
	bool allows_sockets; /* The host's can be reached at and beneath it. */
	bool is_diverted;    /* A granted socket, in whose place the sandbox has a link. */
	bool has_marked_place; /* If it needs a file to lie on, that gets the mode MARKED_PLACE. */
	/* People save beside it. Its directory becomes sticky, which tells a rescue so; or
	 * read-only, if that is in memory. */
	bool marks_parent;
	enum mount_cause cause;
	size_t argument; /* For CAUSE_ARGUMENT: which of the facts' arguments. */
	union {
		struct mount_bind {
			const char *source;
			bool devices;
			bool is_private; /* It stands for a MOUNT_TMPFS whose files are rescued. */
			bool is_scratch; /* Writes go to an overlay. */
			/* It stands for a read-only cover, and lets some writes through. */
			bool is_guard;
			/* Unless it is 0, the file server shows the source, and knows it by this.
			 */
			unsigned int served_as;
			/* For a stage: the host's directory with that overlay's "upper" and "work".
			 */
			const char *layers;
			/*
			 * For an image, that has a "base" for the bottom, and those two in
			 * OWN_LAYER. The LOWERS lie beneath its source, the highest first. If it is
			 * scratch, its writes stay in memory.
			 */
			const char *own_layer;
			text_list lowers;
			bool is_unpacked; /* Its files have the owners that they show. */
			bool has_view; /* The masked ops beneath it hold whatever the host does. */
			/* For a view, as paths inside: what an overlay would leave out. */
			text_list mount_points;
			/* The launcher opens it: init can neither ID-map nor cross closed
			 * directories. */
			bool is_opened_by_root;
			/* For root: files of this owner and group appear as the sandbox's own. */
			bool id_mapped;
			uid_t owner;
			gid_t group;
		} bind;
		struct {
			mode_t mode;
			bool is_stand_in;  /* For a placeholder. */
			bool holds_copies; /* They stay in sight if the host's directory is hidden.
					    */
			unsigned int view_count; /* For an export. */
		} tmpfs;
		struct {
			unsigned int number;
		} import;
		struct mount_file {
			const char *bytes;
			size_t size;
			mode_t mode;
			const char *original; /* The host's file that it is a copy of, or NULL. */
			bool serves_names;    /* A sandbox gets it with its first host. */
			enum live_file live;
		} file;
		struct {
			const char *text;
		} link;
		struct {
			enum listener_server server;
		} listener;
		struct mount_cover {
			const char
				*host_path; /* NULL if it lies on something of the sandbox's own. */
			bool is_optional;   /* It is left out if nothing is at its target. */
			bool is_absent;	    /* Nothing was there when it was planned. */
			bool is_masked;	    /* The view that it lies in never shows the host's. */
			bool needs_parent;  /* Without its directory, it needs no placeholder. */
			const char *placeholder; /* What that would hold; NULL for a directory. */
			const char *link; /* The text of the link that it lies on, or NULL. */
			/* Unless this is NULL, it is hidden beneath whatever replaces the target.
			 */
			const char *hidden_rest;
			bool is_listable; /* A passage that leads to copies. */
		} cover;
	};
};

typedef LIST(struct mount_op) mount_list;

enum {
	MOST_IMPORTS = 4,
	MARKED_PLACE = 0,
	CLOSED_PLACE = 0555, /* The mode of a directory in which a save would be lost. */
};

/* The mount for the MOUNT_IMPORT of each number. One that is not above 0 is none. */
struct mount_imports {
	int fds[MOST_IMPORTS];
};

/* Whether OP hides what is at its target. */
static inline bool mount_hides(const struct mount_op *op)
{
	return op->kind == MOUNT_HIDDEN || op->kind == MOUNT_BLOCKED_PROGRAM ||
	       op->kind == MOUNT_PASSAGE;
}

/* Whether OP lies on a placeholder directory, and must hide whatever the host puts in that. */
static inline bool mount_hides_contents(const struct mount_op *op)
{
	return op->kind == MOUNT_READ_ONLY && op->is_directory && op->cover.hidden_rest;
}

static inline bool mount_is_cover(const struct mount_op *op)
{
	return op->kind == MOUNT_READ_ONLY || op->kind == MOUNT_PIN || mount_hides(op);
}

static inline bool mount_is_optional(const struct mount_op *op)
{
	return mount_is_cover(op) && op->cover.is_optional;
}

/* It stands for a file of the host's, which is free to delete that. */
static inline bool mount_is_copy(const struct mount_op *op)
{
	return op->kind == MOUNT_FILE && op->file.original;
}

static inline bool mount_is_scratch(const struct mount_op *op)
{
	return op->kind == MOUNT_BIND && op->bind.is_scratch;
}

static inline bool mount_is_stage(const struct mount_op *op)
{
	return op && mount_is_scratch(op) && op->bind.layers;
}

static inline bool mount_is_guard(const struct mount_op *op)
{
	return op && op->kind == MOUNT_BIND && op->bind.is_guard;
}

static inline bool mount_is_rescued(const struct mount_op *op)
{
	return op && op->kind == MOUNT_BIND && op->bind.is_private;
}

/* A stage or an image has a second source, which is opened as if this op shared it. */
static inline struct mount_op mount_layers_of(const struct mount_op *stage)
{
	struct mount_op op = *stage;

	op.bind.source = op.bind.layers;
	op.bind.is_scratch = op.bind.is_unpacked = false;
	return op;
}

static inline bool mount_is_opened_by_root(const struct mount_op *op)
{
	return (op->kind == MOUNT_BIND || op->kind == MOUNT_IMAGE) && op->bind.is_opened_by_root;
}

/* The host's path that shows through OP, or NULL. */
static inline const char *mount_shown_path(const struct mount_op *op)
{
	if (op->kind == MOUNT_BIND)
		return op->bind.is_private ? NULL : op->bind.source;
	return op->kind == MOUNT_READ_ONLY ? op->cover.host_path : NULL;
}
