/* fortify serve */
#include "tool/serve/serve.h"

#include "cli/command.h"

static int run(const struct invocation *invocation, struct error *err)
{
	return serve_requests(invocation->policy, err);
}

const struct command command_serve = {
	.name = "serve",
	.usage = "[OPTIONS]",
	.summary = "Run sandboxes for another program, which asks in JSON-RPC on standard input.",
	.takes_policy = true,
	.run = run,
};
