/*
 * Walks of a tree that a sandbox has filled, and that none is using. They follow no link. KEPT are
 * sorted paths, relative to its top.
 */
#pragma once

#include <stdint.h>
#include <sys/types.h>
#include <time.h>

#include "base/arena.h"

/* Removes all that is in it, but what is KEPT. */
int prune_tree(const char *top, const text_list *kept, struct error *err);
int prune_empty(const char *top, struct error *err);
/* Removes whatever is at PATH, if anything is. */
int prune_remove(const char *path, struct error *err);
/* Adds to KEPT all that prune_tree() would remove. */
int prune_adopt(struct arena *arena, const char *top, text_list *kept, struct error *err);

struct sifted {
	size_t count;	   /* Of the files that are left. */
	const char *first; /* The shortest of their paths. */
};

/*
 * Removes what no person has saved: sockets and the like, the empty files of mode 0 that mounts lay
 * on, and all whose name starts with a dot. In a git checkout those names are part of the work.
 * Beneath such a name, a linked worktree is kept, and a sticky directory is sifted anew.
 */
int prune_sift(struct arena *arena, const char *top, struct sifted *sifted, struct error *err);
/* Counts the files that have changed SINCE then, in nanoseconds, outside names that start with a
 * dot. It may be in use, and passes over what cannot be read. */
struct sifted prune_find_saved(struct arena *arena, const char *top, int64_t since);
/* Gives all of it to the IDs UID and GID; or, if UID is -1, lets everyone read and remove it. */
int prune_hand_back(const char *top, uid_t uid, gid_t gid, struct error *err);
/* The bytes that it takes on disk; -1 if a part cannot be read. It may be in use. */
int64_t prune_measure(const char *top);
