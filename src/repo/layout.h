/* What the files of a git directory are for, as gitrepository-layout(5) tells. */
#pragma once

#include "base/arena.h"

enum repo_part {
	PART_OTHER, /* Settings, hooks, submodules and the rest: files like any others. */
	PART_NOTE,  /* What the last command has left, such as COMMIT_EDITMSG. */
	/* The rest make sense only together, and pass between repositories only by value. */
	PART_LOCK,
	PART_OBJECTS,
	PART_REFS,
	PART_INDEX,
	PART_OPERATION, /* Of an unfinished merge, rebase, cherry-pick or bisection. */
};

/* The refs beside HEAD that belong to an unfinished operation. They end with NULL. */
extern const char *const repo_operation_refs[];

/* Whether the directory at PATH beneath TOP is a git directory. */
bool repo_is_at(int top, const char *path);

/* For a PATH relative to a git directory. A linked worktree's own files count alike. */
enum repo_part repo_part_of(const char *path);
/* Whether git would forget a linked worktree without PATH. */
bool repo_registers_worktree(const char *path);

/* For the git DIRECTORY: "", and "worktrees/NAME" for each linked worktree. */
text_list repo_list_checkouts(struct arena *arena, int directory);
/* The entries of each checkout that are refs, an index or an operation. With IS_EVERY, also those
 * that it could have. */
text_list repo_list_entries(struct arena *arena, int directory, bool is_every);

struct repo_walk {
	struct arena *arena;
	text_list files;       /* Regular ones and symbolic links. */
	text_list links;       /* The latter alone. */
	text_list directories; /* Each precedes what is in it. */
};

/* Adds what is at and beneath PATH, but no lock. */
int repo_walk(struct repo_walk *walk, int directory, const char *path, struct error *err);
/* The same for all of repo_list_entries(). */
int repo_walk_entries(struct repo_walk *walk, int directory, struct error *err);
/* What the link at PATH names if it is a symbolic ref, as core.preferSymlinkRefs makes; or NULL. */
const char *repo_linked_ref(struct arena *arena, int directory, const char *path);
/* The other links among its objects and entries: by those, a part of it lies elsewhere. */
text_list repo_list_links(struct arena *arena, int directory);
/* The paths of the loose objects, the packs and their indexes. */
text_list repo_list_objects(struct arena *arena, int directory);

/* Whether these SETTINGS are those of a repository with SHA-256. They may be NULL. */
bool repo_uses_sha256(const char *settings);
