/* The guides. tests/apps and tests/agents also follow the parts that need large programs. */
#include "harness/guides.h"
#include "harness/world.h"

TestSuite(guides, .init = guides_create_world, .fini = world_destroy);

Test(guides, a_desktop_application)
{
	guides_follow_desktop("Do the same for any application");
}

Test(guides, a_coding_agent)
{
	guides_follow_agent("Let the agent work");
}

Test(guides, a_ci_job)
{
	guides_follow_ci();
}
