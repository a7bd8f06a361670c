/* fortify logs */
#include "tool/logs/logs.h"

#include <unistd.h>

#include "cli/command.h"
#include "cli/print.h"

static int run(const struct invocation *invocation, struct error *err)
{
	const struct log_reader reader = {
		.output = STDOUT_FILENO, .follows = invocation->flags[0].given, .say = print_line};

	return logs_copy(invocation->sandbox, &reader, err);
}

const struct command command_logs = {
	.name = "logs",
	.usage = "[--follow] NAME",
	.summary = "Print what a detached sandbox has written.",
	.takes_sandbox = true,
	.flags = (const struct flag[]){{.name = "follow",
					.letter = 'f',
					.help = "go on until the sandbox has ended"},
				       {0}},
	.run = run,
};
