/* All that a launcher has on the host, and must give back. */
#pragma once

#include "ops/cgroup.h"
#include "plan/plan.h"
#include "store/registry.h"

struct host_state {
	struct store store; /* Open while the place is held. */
	off_t place;	    /* In the live list; 0 if it has none. */
	bool is_unsure;	    /* A helper or a failed call may have left something for a sweep. */
	struct entry entry;
	struct leases leases;
	struct cgroup cgroup;
	bool is_unclean; /* Something is left for the next fortify to finish. */
	bool is_listed;
	int64_t started;
};

/* Takes the name and the cgroup. HOST starts zeroed; host_undo() and host_release() must follow. */
int host_take(struct host_state *host, const struct policy *policy, const struct plan *plan,
	      struct error *err);
/* Takes a place in the live list, unless it has one. */
int host_join(struct host_state *host, struct error *err);
/* Does the plan's host ops, from that one on. */
int host_extend(struct host_state *host, const struct plan *plan, size_t first_op,
		struct error *err);

/*
 * Lists the sandbox if that is possible, or says anew what it is. Never waits: returns false if it
 * is worth trying again soon.
 */
bool host_list(struct host_state *host, const struct policy *policy, const struct plan *plan);
void host_unlist(struct host_state *host, bool keeps_log);

/* Undoes the leases. */
void host_undo(struct host_state *host);
void host_release(struct host_state *host);

/* Cleans up after launchers that were killed. Returns whether there were any. */
bool host_sweep(void);
