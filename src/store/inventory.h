/*
 * What a tree held at one moment: a record for each directory, found without following any link.
 * Taking one is fast with an earlier one at hand, and the two share the records that are the same.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

#include "base/arena.h"

/* Of a git blob. All zeros is none. */
struct blob_id {
	unsigned char bytes[20];
};

/* What others have found out. A file loses them when it changes; a directory keeps them. */
enum inventory_mark {
	MARK_IGNORED = 1,  /* By git; only for a file of secrets. */
	MARK_LEFT_OUT = 2, /* Of snapshots. */
	MARK_SAID = 4,	   /* The user has heard that. */
};

struct inventory_entry {
	uint64_t inode;
	int64_t size;
	int64_t stamp; /* Its ctime, in nanoseconds. No command can choose that. */
	uint32_t links;
	uint32_t name; /* How far behind this entry it is. */
	uint16_t mode;
	uint16_t marks;
	struct blob_id id; /* Of its contents, once a snapshot has them. */
};

/* It holds no pointer. The names follow the entries. */
struct inventory_directory {
	struct inventory_entry self; /* Its name is the path from the top, which is "". */
	uint64_t device;
	uint32_t size, count;
	int32_t error;	 /* Why it could not be searched. */
	bool is_settled; /* Any later change to its names must show in its stamp. */
	bool is_bulk;	 /* It is, or lies in, node_modules or the like. */
	bool is_git;	 /* Git would take it for a git directory. */
	bool was_opened;
	/* By name. That of a directory has only its type; the rest is in its own record. */
	struct inventory_entry entries[];
};

/* A zeroed one is empty. */
struct inventory {
	LIST(struct inventory_directory *) directories; /* In the order of path_compare(). */
	struct inventory_entry attached; /* One more, for its user. It passes to the next. */
	bool is_unsaved;
};

#define INVENTORY_EACH(entry, directory)                                                           \
	for (__auto_type entry = (directory)->entries;                                             \
	     entry < (directory)->entries + (directory)->count; entry++)

struct inventory_request {
	int top;
	const char *scope; /* The directory beneath it to start from. */
	const struct inventory *known;
	/*
	 * A file in bulk counts as unchanged if its directory's names are, and a closed directory
	 * that may hide a change is opened to its owner.
	 */
	bool is_after_run;
	/* It is called from several threads. */
	bool (*may_enter)(const void *context, const struct inventory_directory *parent,
			  const char *path);
	const void *context;
};

/* When it returns, any further change to a file gives that another stamp. */
struct inventory inventory_take(struct arena *arena, const struct inventory_request *request);

/* It is empty unless the file is a whole one of this version. That stays mapped for good. */
struct inventory inventory_load(struct arena *arena, const char *path);
/* Only one process at a time may. Returns -1 with errno set if it cannot. */
int inventory_save(struct inventory *inventory, const char *path);

static inline const char *inventory_name(const struct inventory_entry *entry)
{
	return (const char *)entry + entry->name;
}

static inline bool inventory_is_left_out(const struct inventory_directory *directory)
{
	return directory->is_bulk || directory->self.marks & MARK_LEFT_OUT;
}

/* node_modules and the like. */
bool inventory_is_bulk_name(const char *name);
/* Whether PATH is where --protect-git keeps those of a nested repository. It counts as bulk. */
bool inventory_is_private_copy(const char *path);

/* As beneath_open(), but it crosses mounts, as a share does. */
int inventory_open(int top, const char *path, int flags);
const char *inventory_path(struct arena *arena, const struct inventory_directory *directory,
			   const struct inventory_entry *entry);
struct inventory_entry inventory_describe(const struct stat *status);
bool inventory_is_same_file(const struct inventory_entry *left,
			    const struct inventory_entry *right);
/* These give NULL if there is none. */
struct inventory_directory *inventory_find(const struct inventory *inventory, const char *path);
const struct inventory_entry *inventory_find_entry(const struct inventory_directory *directory,
						   const char *name);

struct inventory_change {
	const char *path;
	const struct inventory_entry *before, *after; /* NULL where there is nothing. */
	bool is_bulk;
};

typedef LIST(struct inventory_change) inventory_changes;

/* By path. A directory has changed only if its mode has, or if it is another. */
inventory_changes inventory_compare(struct arena *arena, const struct inventory *before,
				    const struct inventory *after);
