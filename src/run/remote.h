/* Asking a running sandbox's launcher for something. NAME is a sandbox's name, or the start of its
 * ID. All but remote_end() refuse a sandbox that another version of fortify has started. */
#pragma once

#include "policy/policy.h"
#include "probe/processes.h"
#include "store/registry.h"

struct cJSON;

struct description {
	struct listing listing;
	struct cJSON *details;	/* Its "policy" and "leases"; NULL if its launcher is stopped. The
				   caller frees it. */
	process_list processes; /* From init down, or else from the launcher. */
};

/* Returns with the SOCKET that a guest is about to take over, and the bits of the answer.
 * OWN_VARIABLES gets the names of those that fortify has set there, and ID the sandbox's. */
int remote_enter(struct arena *arena, const char *name, const char **id, text_list *own_variables,
		 int *socket, struct error *err);

/* The same for a launch with these TERMS, and the sandbox that has this very NAME, whose ID it
 * gives. */
int remote_join(struct arena *arena, const char *name, const text_list *terms, const char **id,
		int *socket, struct error *err);

int remote_describe(struct arena *arena, const char *name, struct description *description,
		    struct error *err);
/* Returns 1 if the sandbox had that already. *WARNING is NULL if there is none. */
int remote_grant(struct arena *arena, const char *name, const struct setting *setting,
		 const char **warning, struct error *err);
/* Returns 1 if another rule still allows that. */
int remote_revoke(const char *name, const struct setting *setting, struct error *err);
int remote_decline(const char *name, int question, struct error *err);
/* Returns a socket on which its news will come, and the LAUNCHER's PID. It waits for no answer. */
int remote_watch(const char *name, pid_t *launcher, struct error *err);
int remote_signal(const char *name, int number, struct error *err);
/* Returns when all of it is gone. */
int remote_end(const char *name, struct error *err);
