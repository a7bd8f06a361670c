/* What the relay reads of a connection, and what it says to a real Squid. */
#include "harness/internet.h"
#include "harness/shell.h"

static void serve(void)
{
	world_create_as_root();
	internet_create_with_echo();
}

TestSuite(named_hosts, .init = serve, .fini = world_destroy);

Test(named_hosts, squid_gets_port_80_as_plain_requests)
{
	as_root("$SOURCE/tests/scenarios/named_hosts configure_squid >/run/squid.conf");
	internet_serve("proxy", 3128, "/usr/sbin/squid -N -f /run/squid.conf");
	scenario("named_hosts", "squid_gets_port_80_as_plain_requests");
}
