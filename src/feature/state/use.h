/* A launch's use of its state, and what `fortify state` does. */
#pragma once

#include "feature/state/state.h"
#include "store/state.h"

/* A zeroed one holds nothing. */
struct state_use {
	const char *path;
	int lock;
	bool is_own; /* It uses the caller's own tree. */
};

/* As state_hold(), for one that may not exist. */
int state_make_and_hold(const char *path, const struct state_record *addition, int *lock,
			struct error *err);
/* Makes what the plan mounts from the state at PATH. state_leave() must follow in any case. */
int state_enter(struct state_use *use, const struct plan *plan, const char *path,
		struct error *err);
void state_leave(struct state_use *use);

/* Gives UID the RIGHTS, such as "rwx", that the owner of FILE has, and others none. Sets errno. */
int state_open_to_uid(int file, uid_t uid, const char *rights);

struct state_listing {
	const char *name;
	const char *path;
	text_list trees; /* The caller's own comes first. */
	text_list kept;
	const char *checkout; /* The one that it is for, or NULL. */
	int64_t bytes;	      /* -1 if it is not known. */
	bool is_in_use;
};

typedef LIST(struct state_listing) state_list;

/* These are in list.c. */
const char *states_directory(struct arena *arena);
int states_list(struct arena *arena, state_list *list, struct error *err);
/* A profile's NAME means its state in the working directory, if any. Without size and record. */
int states_find_here(struct arena *arena, const char *name, struct state_listing *found,
		     struct error *err);
/* A profile's NAME takes the states of all its checkouts with it. */
int states_remove(const char *name, struct error *err);
