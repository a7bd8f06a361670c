/* fortify shim, which fsu, sudo and systemd run for a launcher. */
#include "run/ids/shim.h"

#include "cli/command.h"

static int run(const struct invocation *invocation, struct error *err)
{
	const text_list *words = &invocation->policy->command;

	return words->count == 2 ? shim_serve(words->items[0], words->items[1], err)
				 : shim_serve("", "", err);
}

const struct command command_shim = {
	.name = "shim",
	.usage = "TICKET UID",
	.summary = "Make a sandbox for the fortify of another user.",
	.is_internal = true,
	.takes_operands = true,
	.run = run,
};
