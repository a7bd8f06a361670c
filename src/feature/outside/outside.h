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

struct outside_facts {
	struct host_path fortify; /* This program, which is also the client inside. */
	const char *copy;	  /* What it holds, if another account makes the sandbox. */
	size_t copy_size;
	bool needs_libraries;
	bool has_login_scripts;
	/* These depend on what is shared. */
	LIST(struct outside_program) programs; /* One for each --run-outside. */
	struct outside_program browser;
};

DECLARE_PART(facts, outside_facts);
DECLARE_PART(plan, outside_plan);

int probe_outside(const struct policy *policy, struct facts *facts, struct error *err);
int probe_outside_programs(const struct policy *policy, const struct plan *plan,
			   struct facts *facts, struct error *err);
int plan_outside(struct planner *planner);
int plan_outside_programs(struct planner *planner);
