/* --toolchains: the programs that the caller has installed, and what they need in order to work. */
#pragma once

#include "plan/planner.h"

/* A variable that the command gets, and the path in it. */
struct named_path {
	const char *variable;
	const char *path;
};

struct toolchain_facts {
	LIST(struct host_path) shares;
	LIST(struct host_link) moved; /* From the usual place to where a variable has put it. */
	LIST(struct host_path) ways;  /* Their links lead to those shares. */
	LIST(struct named_path) named;
	struct host_path pnpm_store;
	LIST(struct host_path)
	pnpm_parts; /* It writes to these too, and may have programs there. */
};

DECLARE_PART(facts, toolchain_facts);

void probe_toolchains(const struct policy *policy, struct facts *facts);

/* After the copies of --redact are made, since it adds to pnpm's. */
void probe_pnpm(const struct policy *policy, struct facts *facts);
void plan_pnpm(struct planner *planner, const char *origin);

void plan_signing(struct planner *planner, const char *origin);
