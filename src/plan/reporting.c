/* --name, --detach, --log-size, --output-size, --status-fd and --monitor. */
#include <errno.h>
#include <unistd.h>

#include "plan/planner.h"

enum {
	DEFAULT_LOG_SIZE = 16 << 20
};

int plan_check_status(const struct policy *policy, struct error *err)
{
	const struct setting *status = policy_get(policy, OPTION_STATUS_FD);
	AUTO_ARENA struct arena arena = {0};
	bool is_passed = status && status->number <= STDERR_FILENO;

	POLICY_EACH(kept, policy, OPTION_KEEP_FD)
		is_passed |= status && kept->number == status->number;
	if (!is_passed)
		return 0;
	error_set(err, EINVAL, "%s: the command has that descriptor, and could forge events",
		  policy_describe(&arena, status));
	return error_remedy(err, "use another, as in --status-fd 3 3>status.jsonl");
}

int plan_reporting(struct planner *planner)
{
	const struct setting *name = policy_get(planner->policy, OPTION_NAME);
	const struct setting *status = policy_get(planner->policy, OPTION_STATUS_FD);
	const struct setting *monitor = policy_get(planner->policy, OPTION_MONITOR);
	const struct setting *log_size = policy_get(planner->policy, OPTION_LOG_SIZE);
	const struct setting *output_size = policy_get(planner->policy, OPTION_OUTPUT_SIZE);
	struct plan *plan = planner->plan;

	plan->spec.lends_namespace = true;
	plan->name = name ? name->text : NULL;
	plan->joins = policy_get(planner->policy, OPTION_JOIN);
	plan->detaches = policy_get(planner->policy, OPTION_DETACH);
	plan->must_be_listed = plan->name || plan->detaches;
	plan->log_size = log_size ? log_size->number : DEFAULT_LOG_SIZE;
	plan->has_status_stream = plan->spec.reports_usage = status;
	plan->origins.output_size =
		output_size ? policy_describe(planner->arena, output_size) : NULL;
	plan->monitored = monitor ? (unsigned int)monitor->number : 0;
	plan->home = planner->facts->home.path;
	plan->directory = planner->facts->caller.directory;
	if (plan->detaches && policy_get(planner->policy, OPTION_DIE_WITH_PARENT)) {
		error_set(planner->err, EINVAL,
			  "--die-with-parent: --detach makes a sandbox outlive its caller");
		return error_remedy(planner->err, "leave one of the two out");
	}
	return plan_check_status(planner->policy, planner->err);
}
