/* The real coding agents. Their only route leads to tests/vendors. */
#include "harness/shell.h"
#include "harness/vendors.h"

static void create(void)
{
	world_create_as_root();
	world_allow_more_time(4);
	vendors_serve();
	/* Codex does without some of its parts in a home beneath /tmp. */
	world_export("HOME", "/var/tmp/home");
	succeeds("mkdir -p ~/.npm-global");
	as_root("mount --bind -o ro $SOURCE/build/agents ~/.npm-global");
}

TestSuite(agents, .init = create, .fini = world_destroy);
