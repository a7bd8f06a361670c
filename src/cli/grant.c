/* fortify grant */
#include <errno.h>

#include "cli/command.h"
#include "cli/print.h"
#include "run/remote.h"

static int run(const struct invocation *invocation, struct error *err)
{
	struct policy *policy = invocation->policy;

	if (policy->setting_count == 0) {
		error_set(err, EINVAL, "grant: nothing to grant");
		return error_remedy(err, "write fortify grant %s", command_grant.usage);
	}
	for (enum option_id id = 0; id < OPTION_COUNT; id++) {
		POLICY_EACH(setting, policy, id) {
			int result = remote_grant(invocation->sandbox, setting, err);

			TRY(result);
			if (result > 0 && !invocation->quiet)
				print_line(arena_format(&policy->arena,
							"%s: the sandbox has that already, or more",
							policy_describe(&policy->arena, setting)));
		}
	}
	return 0;
}

const struct command command_grant = {
	.name = "grant",
	.usage = "NAME [--ro PATH] [--rw PATH] [--allow-host HOST[:PORT]]...",
	.summary = "Give a running sandbox a path or a host.",
	.takes_policy = true,
	.takes_sandbox = true,
	.offers = remote_can_grant,
	.run = run,
};
