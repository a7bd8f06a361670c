/* Which application a sandbox runs: its program, its ID, and the bus names that are its own. */
#pragma once

#include "plan/facts.h"

/* For --id auto. Each name may end in ".*". */
struct application_facts {
	const char *id;
	text_list named; /* Those that its ID and its command give it. */
	text_list found; /* Those that only its program mentions. */
};

DECLARE_PART(facts, application_facts);

/* Where the caller's shell would find NAME if there were no launchers. */
struct host_path application_find_program(struct facts *facts, const char *name);

/* Fails if NAME, which is PROGRAM, only asks snapd or Flatpak to start the application. */
int application_check_packaging(struct arena *arena, const char *name,
				const struct host_path *program, struct error *err);
