/*
 * A sandbox's cgroup. The limits are on a cgroup above the one that its processes are in, so they
 * are out of reach from inside, and no manager further up can turn their controllers off. The lower
 * one repeats them, for programs to read.
 */
#pragma once

#include "base/cgroupfs.h"
#include "ops/lease.h"

/* Negative where it is not known. */
struct cgroup_usage {
	int64_t cpu_ms;
	int64_t peak_bytes;
	bool ran_out_of_memory;
};

/* A zeroed one is none. */
struct cgroup {
	const char *path;
	int leaf;
};

/* It goes with the LEASES. */
int cgroup_create(struct cgroup *cgroup, const struct plan *plan, struct leases *leases,
		  struct error *err);
/* Moves INIT there unless it was born there, and sets the limits. */
int cgroup_enforce(const struct cgroup *cgroup, const struct plan_cgroup *limits, pid_t init,
		   struct error *err);
/* For reading. Returns -1 with errno set if it cannot. */
int cgroup_open_file(const struct cgroup *cgroup, const char *name);
/* Replaces what the cgroup knows better. Its processor time includes the set-up. */
void cgroup_measure(const struct cgroup *cgroup, struct cgroup_usage *usage);
/* Has the user's systemd make the plan's parent cgroup, and move this process there. */
int cgroup_ask_systemd(const struct plan *plan, struct error *err);
