/* --network-log */
#include "harness/internet.h"
#include "harness/shell.h"

static void set_up(void)
{
	world_create_as_root();
	internet_create();
}

TestSuite(network_log, .init = set_up, .fini = world_destroy);

Test(network_log, requests_have_no_headers_or_queries)
{
	internet_serve_https();
	scenario("network_log", "requests_have_no_headers_or_queries");
}

Test(network_log, a_failed_write_is_said)
{
	as_root("mkdir small; mount -t tmpfs -o size=4k tmpfs small");
	scenario("network_log", "a_failed_write_is_said");
}
