/* --stage, and fortify stage. */
#include <stdlib.h>

#include "harness/shell.h"

SUITE(stage);

Test(stage, random_work_gives_the_tree_of_a_direct_run)
{
	world_allow_more_time(getenv("STRESS") ? 15 : 2);
	succeeds(format("python3 $SOURCE/tests/stage_property.py 1 %d",
			getenv("STRESS") ? 600 : 12));
}
