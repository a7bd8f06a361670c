/* fortify serve */
#include "tool/serve/serve.h"

#include "cli/command.h"
#include "cli/print.h"

static int run(const struct invocation *invocation, struct error *err)
{
	text_list unsaid = {0};
	const int result = serve_requests(invocation->policy, &unsaid, err);

	LIST_EACH(text, unsaid)
		print_line(*text);
	return result;
}

const struct command command_serve = {
	.name = "serve",
	.usage = "[OPTIONS]",
	.summary = "Run sandboxes for another program, which asks in JSON-RPC on standard input.",
	.takes_policy = true,
	.run = run,
};
