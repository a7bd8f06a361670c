/*
 * --snapshot. Before a run and after it, the contents of new and changed files go into a git
 * repository in the checkout's store, and their IDs into the inventory. A run that has changed
 * anything leaves a list of those changes there, for fortify undo.
 */
#pragma once

#include <string.h>

#include "base/codec.h"
#include "repo/git.h"
#include "store/inventory.h"

struct checkout;
struct report;

/* A mode of 0 means that nothing is there. */
struct snapshot_change {
	const char *path;
	struct inventory_entry before, after;
};

struct snapshot {
	const char *id;					    /* That of the run. */
	const char *top, *scope, *git_directory, *worktree; /* As in struct run_record. */
	const char *command;
	const char *undoes; /* For a run of fortify undo, the ID of the other; or NULL. */
	int64_t ended;	    /* In nanoseconds. */
	bool is_undone;
	struct inventory_entry refs_before, refs_after; /* Each is a list of git_files. */
	LIST(struct snapshot_change) changes;		/* By path. */
	text_list left_out; /* The directories with other changes, of which nothing is kept. */
};

typedef LIST(struct snapshot) snapshot_list;

/* The files of a git directory that hold the refs, the index and an unfinished operation. */
struct git_file {
	const char *path;
	struct bytes contents;
};

typedef LIST(struct git_file) git_files;

void snapshot_code_git_files(struct codec *codec, void *files);

static inline bool snapshot_has(const struct inventory_entry *entry)
{
	return memcmp(&entry->id, &(struct blob_id){0}, sizeof(entry->id)) != 0;
}

/* By their modes and contents. */
bool snapshot_is_same(const struct inventory_entry *left, const struct inventory_entry *right);

static inline bool snapshot_moves_refs(const struct snapshot *snapshot)
{
	return snapshot->git_directory &&
	       memcmp(&snapshot->refs_before.id, &snapshot->refs_after.id,
		      sizeof(struct blob_id)) != 0;
}

/* The rest need the store's lock. */

/* snapshot.c */
struct repo snapshot_repo(const struct checkout *checkout);
const char *snapshot_id_text(struct arena *arena, const struct inventory_entry *entry);
/* Stores what the INVENTORY has anew. REPORT, unless NULL, hears what is left out. */
int snapshot_take(struct checkout *checkout, struct inventory *inventory, struct report *report,
		  struct error *err);

/* history.c */
/* The newest comes first. It fails if another version of fortify has made one. */
int snapshots_read(const struct checkout *checkout, snapshot_list *snapshots, struct error *err);
int snapshot_write(const struct checkout *checkout, const struct snapshot *snapshot,
		   struct error *err);
void snapshot_remove(const struct checkout *checkout, const struct snapshot *snapshot);
/* Removes old ones, and the contents that nothing in the store needs. */
int snapshots_prune(const struct checkout *checkout, struct error *err);
/* Makes one of the CHANGES of the run that has ended, unless they amount to nothing. */
int snapshot_conclude(struct checkout *checkout, const inventory_changes *changes,
		      struct error *err);
