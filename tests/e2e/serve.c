/* fortify serve. See tests/scenarios/serve. */
#include <stdlib.h>

#include "harness/shell.h"

ROOT_SUITE(serve);

Test(serve, random_runs_leave_nothing)
{
	world_allow_more_time(getenv("STRESS") ? 30 : 1);
	scenario("serve", "random_runs_leave_nothing");
}
