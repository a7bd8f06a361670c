#include "feature/commands/commands.h"
#include "feature/commands/reports.h"
#include "feature/list.h"
#include "plan/explainer.h"

static void explain(struct explainer *explainer)
{
	static const char *const outcomes[] = {[COMMAND_ALLOW] = "excepted",
					       [COMMAND_DENY] = "refused",
					       [COMMAND_KILL] = "kills the sandbox"};

	LIST_EACH(rule, guard_plan(explainer->plan)->rules)
		explain_step(explainer, "guard", rule->program, outcomes[rule->action],
			     rule->origin);
}

const struct feature commands_feature = {
	.options = FEATURE_OPTIONS(OPTION_DENY_EXEC, OPTION_ALLOW_EXEC, OPTION_KILL_ON_EXEC,
				   OPTION_MONITOR),
	.probe_covers = probe_programs,
	.plan[PLAN_RULES] = plan_commands,
	.plan[PLAN_WHOLE] = plan_guard,
	.explain[EXPLAIN_RULES] = explain,
	.start = guard_reports_start,
	.hear = guard_reports_hear,
	.watch = guard_reports_watch,
	.follow_grant = guard_reports_follow_grant,
	.conclude = guard_reports_conclude,
	.finish = guard_reports_finish,
	.helper = &guard_helper,
};
