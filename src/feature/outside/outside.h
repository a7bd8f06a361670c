/* --run-outside and --open-url. */
#pragma once

#include "plan/planner.h"
#include "proxy/outside/protocol.h"

#define OUTSIDE_LOGIN_SCRIPTS "/etc/profile.d"

struct outside_program {
	const char *name; /* As it was typed. */
	struct host_path host;
	bool is_writable; /* For the sandbox. */
};

/* This program, for a sandbox that runs it. */
struct own_program {
	struct host_path host;
	const char *copy; /* What it holds, if another account makes the sandbox. */
	size_t copy_size;
	bool may_lack_libraries; /* Inside. */
};

struct outside_facts {
	struct own_program client;
	bool has_login_scripts;
	/* These depend on what is shared. */
	LIST(struct outside_program) programs; /* One for each --run-outside. */
	struct outside_program browser;
};

DECLARE_PART(facts, outside_facts);
DECLARE_PART(plan, outside_plan);

struct own_program probe_own_program(const struct policy *policy, struct facts *facts);
int plan_own_program(struct planner *planner, const struct own_program *own, const char *target,
		     const char *origin);

int probe_outside(const struct policy *policy, struct facts *facts, struct error *err);
int probe_outside_programs(const struct policy *policy, const struct plan *plan,
			   struct facts *facts, struct error *err);
int plan_outside(struct planner *planner);
int plan_outside_programs(struct planner *planner);
