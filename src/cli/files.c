/* fortify files */
#include "tool/files/files.h"

#include <errno.h>

#include "cli/command.h"

enum {
	FLAG_IDENTITY,
	FLAG_METHOD,
};

static const struct flag flags[] = {
	[FLAG_IDENTITY] = {.name = "identity",
			   .placeholder = "N",
			   .help = "whose files; its home is in $" FILES_HOME_VARIABLE},
	[FLAG_METHOD] = {.name = "method",
			 .placeholder = "subuid|fsu",
			 .help = "as it was given to exec"},
	{0},
};

static int run(const struct invocation *invocation, struct error *err)
{
	const char *identity = invocation->flags[FLAG_IDENTITY].given;
	const char *method = invocation->flags[FLAG_METHOD].given;

	if (!identity) {
		error_set(err, EINVAL, "files: no identity given");
		return error_remedy(err, "write fortify files %s", command_files.usage);
	}
	TRY(policy_add(invocation->policy, OPTION_IDENTITY, identity, NULL, err));
	if (method)
		TRY(policy_add(invocation->policy, OPTION_METHOD, method, NULL, err));
	TRY(files_reach(invocation->policy, err));
	return command_exec.run(invocation, err);
}

const struct command command_files = {
	.name = "files",
	.usage = "--identity N [--method fsu] [--] [COMMAND [ARG...]]",
	.summary = "Run a command that may read, copy and delete the files of an --identity.",
	.takes_operands = true,
	.flags = flags,
	.run = run,
};
