#include "tool/files/files.h"

#include <stdlib.h>
#include <unistd.h>

#include "probe/probe.h"
#include "run/diagnose.h"
#include "run/ids/subuid.h"

static int share_home(struct policy *policy, const char *home, struct error *err)
{
	const char *path = arena_text(&policy->arena, home);

	TRY(policy_add(policy, OPTION_RW, path, NULL, err));
	return policy_add(policy, OPTION_ENV,
			  arena_format(&policy->arena, FILES_HOME_VARIABLE "=%s", path), NULL, err);
}

int files_reach(struct policy *policy, struct error *err)
{
	AUTO_FACTS struct facts facts = {0};
	AUTO_PLAN struct plan plan = {0};

	TRY(probe_facts(policy, &facts, err));
	if (facts.identity.method == IDS_FSU)
		return share_home(policy, facts.identity.home.path, err);
	plan.ids = (struct plan_ids){.method = IDS_SUBUID,
				     .uid = facts.caller.uid,
				     .host_uid = facts.identity.uid,
				     .gid = facts.caller.gid,
				     .host_gid = facts.identity.gid};
	if (subuid_join(&plan.ids, err) < 0)
		return diagnose_failure(&facts, &plan, err);
	if (policy->command.count == 0)
		LIST_ADD(&policy->arena, policy->command, facts.caller.shell);
	setenv(FILES_HOME_VARIABLE, facts.identity.home.path, 1);
	execvp(policy->command.items[0], (char *const *)policy->command.items);
	error_errno(err, "cannot run %s", policy->command.items[0]);
	return error_classify(err, ERROR_EXEC);
}
