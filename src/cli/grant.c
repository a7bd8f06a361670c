/* fortify grant, and fortify revoke */
#include <errno.h>

#include "base/status.h"
#include "cli/command.h"
#include "cli/print.h"
#include "run/control_protocol.h"
#include "run/remote.h"

/* A profile stands for its settings, which the policy has too. */
static bool offers_to_grant(enum option_id id)
{
	return id == OPTION_PROFILE || control_can_grant(id);
}

static bool offers_to_revoke(enum option_id id)
{
	return id == OPTION_PROFILE || control_can_revoke(id);
}

static int grant_one(const struct invocation *invocation, const struct setting *setting,
		     struct error *err)
{
	struct arena *arena = &invocation->policy->arena;
	const char *warning = NULL;
	const int result = remote_grant(arena, invocation->sandbox, setting, &warning, err);

	if (warning)
		print_warning(warning);
	if (result > 0 && !invocation->quiet)
		print_line(arena_format(arena, "%s: the sandbox has that already, or more",
					policy_describe(arena, setting)));
	return result;
}

static int grant(const struct invocation *invocation, struct error *err)
{
	if (invocation->policy->setting_count == 0) {
		error_set(err, EINVAL, "grant: nothing to grant");
		return error_remedy(err, "write fortify grant %s", command_grant.usage);
	}
	OPTION_EACH_WITH(id, is_grantable)
		POLICY_EACH(setting, invocation->policy, id)
			TRY(grant_one(invocation, setting, err));
	return 0;
}

/* A rule that is not there does not keep the others from being taken back. */
static int revoke_all(const struct invocation *invocation, struct error *err)
{
	struct policy *policy = invocation->policy;
	int status = 0;

	if (policy->setting_count == 0) {
		error_set(err, EINVAL, "revoke: nothing to revoke");
		return error_remedy(err, "write fortify revoke %s", command_revoke.usage);
	}
	OPTION_EACH_WITH(id, is_grantable) {
		POLICY_EACH(setting, policy, id) {
			const int result = remote_revoke(invocation->sandbox, setting, err);

			if (result < 0 && result != -ENOENT)
				return result;
			if (result < 0) {
				print_error(err);
				status = STATUS_SETUP;
			} else if (result > 0) {
				print_warning(arena_format(
					&policy->arena,
					"%s: that rule is gone, but a wider one still allows it",
					policy_describe(&policy->arena, setting)));
			}
		}
	}
	return status;
}

const struct command command_grant = {
	.name = "grant",
	.usage = "NAME OPTIONS",
	.summary = "Give a running sandbox a path, a host or a port.",
	.takes_policy = true,
	.takes_sandbox = true,
	.offers = offers_to_grant,
	.run = grant,
};

const struct command command_revoke = {
	.name = "revoke",
	.usage = "NAME OPTIONS",
	.summary = "Take a host or a port back from a running sandbox, and cut its connections.",
	.takes_policy = true,
	.takes_sandbox = true,
	.offers = offers_to_revoke,
	.run = revoke_all,
};
