/*
 * A rescue is a directory with the trees of a state, in which a run leaves its files. Whoever uses
 * one holds its lock. Afterwards it is sifted, and becomes a state if anything is left in it.
 */
#pragma once

#include <stddef.h>

#include "base/arena.h"

/* Makes the rescue at PATH if need be, and holds it until *LOCK is closed. */
int rescue_hold(const char *path, int *lock, struct error *err);
/* The same for a new one in the directory of all STATES. */
int rescue_begin(struct arena *arena, const char *states, const char **path, int *lock,
		 struct error *err);

/* Moves PATHS, which are relative to the TREE of a state, into a new rescue. */
int rescue_take(const char *tree, const text_list *paths, struct error *err);

struct rescued {
	const char *path;  /* Of the rescue, or of the state that it has become. */
	size_t count;	   /* Of its files. */
	const char *tree;  /* The one that has them; NULL if both have some. */
	const char *first; /* One of them, from the top of the rescue. */
};

/*
 * For its holder, once nothing writes to it: removes all that is not worth keeping, and the rescue
 * itself if that leaves nothing. If this fails, the rest is still there.
 */
int rescue_sift(struct arena *arena, const char *path, struct rescued *rescued, struct error *err);

/* Makes it a state. If that cannot be done now, it stays where it is. */
void rescue_make_state(struct arena *arena, struct rescued *rescued);
