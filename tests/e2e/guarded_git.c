/* The scenarios of tests/scenarios/guarded_git. */
#include <stdlib.h>

#include "harness/shell.h"

static void set_up(void)
{
	world_create();
	world_allow_more_time(getenv("STRESS") ? 20 : 2);
	world_export("ROUNDS", getenv("STRESS") ? "60" : "4");
}

TestSuite(guarded_git, .init = set_up, .fini = world_destroy);
