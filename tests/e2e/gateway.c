/* --secret and --allow-http, with the real HAProxy. */
#include "harness/internet.h"
#include "harness/shell.h"

static void serve(void)
{
	world_create_as_root();
	internet_create_with_echo();
}

TestSuite(gateway, .init = serve, .fini = world_destroy);
