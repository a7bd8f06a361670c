/* --print. */
#pragma once

#include "feature/desktop/desktop.h"

struct print_facts {
	struct host_path socket;
	const char *remote_server; /* Set instead, for one that needs a network. */
	struct host_path options_file;
	const char *options; /* What that holds, or NULL. */
};

DECLARE_PART(facts, print_facts);

void probe_print(struct facts *facts);
int plan_print(struct planner *planner, const char *origin);
