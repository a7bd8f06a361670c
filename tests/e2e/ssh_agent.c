/* --ssh-agent, with a real sshd and a real agent. */
#include "harness/internet.h"
#include "harness/shell.h"

static void serve(void)
{
	world_create();
	internet_create();
	internet_serve_ssh();
}

TestSuite(ssh_agent, .init = serve, .fini = world_destroy);
