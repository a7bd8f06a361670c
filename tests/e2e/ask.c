/* --ask */
#include "harness/internet.h"
#include "harness/shell.h"

static void set_up(void)
{
	world_create_as_root();
	internet_create();
}

TestSuite(ask, .init = set_up, .fini = world_destroy);

Test(ask, every_client_waits_and_goes_on)
{
	internet_serve_https();
	scenario("ask", "every_client_waits_and_goes_on");
}

Test(ask, nothing_leaves_before_a_grant)
{
	internet_serve("watcher", 53, "servers.py record_lookups heard");
	scenario("ask", "nothing_leaves_before_a_grant");
}
