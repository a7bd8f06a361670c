/* All that a launcher has on the host, and must give back. */
#pragma once

#include "feature/state/rescue.h"
#include "feature/state/use.h"
#include "ops/cgroup.h"
#include "store/registry.h"

struct host_state {
	struct store store; /* Open while the place is held. */
	off_t place;	    /* In the live list; 0 if it has none. */
	bool is_unsure;	    /* A helper or a failed call may have left something for a sweep. */
	struct entry entry;
	struct leases leases;
	struct cgroup cgroup;
	struct state_use state;
	struct rescue_use rescue;
	bool is_listed;
	int64_t started;
};

/* Does the host's part of a plan. HOST starts zeroed; host_release() must follow in any case. */
int host_take(struct host_state *host, const struct policy *policy, const struct plan *plan,
	      struct error *err);
/* Takes a place in the live list, unless it has one. */
int host_join(struct host_state *host, struct error *err);
/* The same as host_take() for the host ops of a grant. */
int host_extend(struct host_state *host, const struct plan *plan, size_t first_op,
		struct error *err);

/*
 * Lists the sandbox if that is possible, or says anew what it is. Never waits: returns false if it
 * is worth trying again soon.
 */
bool host_list(struct host_state *host, const struct policy *policy, const struct plan *plan);
void host_unlist(struct host_state *host, bool keeps_log);

void host_release(struct host_state *host);

/* Cleans up after launchers that were killed. Returns whether there were any. */
bool host_sweep(void);
