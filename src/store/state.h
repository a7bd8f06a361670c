/*
 * A state is what --persist keeps under one name: a record, and for each UID a tree that mirrors
 * the home. Whoever uses one holds a shared lock on its directory.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/state_names.h"

struct state_record {
	text_list kept; /* Every path that was ever persisted, beneath the home. */
	bool is_lent;	/* The caller's own tree may hold other things, which are to go. */
	bool rescues;	/* Those go to a rescue, not away. */
	const char *profile, *checkout; /* Those that it is for, or NULL. */
};

/* A state that has none yet has an empty one. */
int state_read(struct arena *arena, const char *path, struct state_record *record,
	       struct error *err);

/*
 * Holds the state at PATH, an existing directory, until *LOCK is closed, and adds to its record.
 * Fails with ESTALE if it was removed meanwhile.
 */
int state_hold(const char *path, const struct state_record *addition, int *lock, struct error *err);
/* Takes the LOCK from shared to sole, if no one else holds it. */
bool state_is_alone(int lock);
int state_write(const char *path, const struct state_record *record, struct error *err);
/* For its sole holder: removes what was made beside the kept paths. */
int state_tidy(const char *path, struct error *err);
