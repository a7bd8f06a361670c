/* --ssh-agent, and what ssh needs in any sandbox that has a network. */
#pragma once

#include "plan/planner.h"

/* One value in the caller's ssh configuration. */
struct ssh_setting {
	text_list hosts;     /* The patterns of its Host line; none after Match. */
	const char *keyword; /* In lower case. */
	const char *value;
};

typedef LIST(struct ssh_setting) ssh_setting_list;

struct ssh_facts {
	struct host_path agent;	    /* No path if SSH_AUTH_SOCK is not set. */
	struct host_path directory; /* ~/.ssh */
	LIST(struct extra) files;
	const char *excess; /* One that is too large, or one too many. */
	ssh_setting_list settings;
	LIST(struct extra) includes; /* Those of the system's ssh_config. */
};

struct ssh_plan {
	ssh_setting_list settings; /* The caller's. */
	bool is_shared;		   /* ssh has them inside too. */
};

DECLARE_PART(facts, ssh_facts);
DECLARE_PART(plan, ssh_plan);

void probe_ssh_includes(struct facts *facts);
void probe_ssh_agent(const struct policy *policy, struct facts *facts);
void plan_ssh_includes(struct planner *planner);
int plan_ssh_agent(struct planner *planner);

/* A name that the relay has refused may be one of ssh's aliases, which no rule can allow. */
/* REFUSAL, with the rule that ssh would need in its remedy if ssh's configuration knows the name.
 */
struct refusal ssh_hint(const struct ssh_plan *ssh, struct refusal refusal);
