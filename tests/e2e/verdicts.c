/* explain --path, against what a sandbox does. */
#include "harness/shell.h"
#include "harness/world.h"

SUITE(verdicts);

Test(verdicts, they_hold_for_random_trees_and_rules)
{
	succeeds("$SOURCE/tests/compare_verdicts.py 1 40");
}
