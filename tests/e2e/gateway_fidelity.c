/* The gateway changes nothing but the secret. */
#include "harness/internet.h"
#include "harness/shell.h"

static void serve(void)
{
	world_create_as_root();
	world_allow_more_time(3);
	internet_create_with_node("awkward_server.js");
}

TestSuite(gateway_fidelity, .init = serve, .fini = world_destroy);
