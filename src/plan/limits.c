/* --timeout, --pids, --memory and --cpus. */
#include <errno.h>
#include <sys/stat.h>

#include "plan/planner.h"

#define HOW_TO_GET_A_CGROUP                                                                        \
	"run fortify in a session with a systemd of the user's (loginctl enable-linger), or in a " \
	"delegated cgroup v2 (Delegate=yes)"

/* Init's own threads count as the command's do. */
static int64_t with_init(const struct plan *plan, int64_t processes)
{
	return processes + 1 + plan_has_guard(plan) + plan->relay.is_used;
}

static int fall_back(struct planner *planner, enum limit limit, int64_t amount)
{
	static const char *const instead[] = {
		[LIMIT_PIDS] =
			"RLIMIT_NPROC is set, which on this host may count more than the sandbox, or nothing",
		[LIMIT_MEMORY] =
			"each process may have that much data, and the private directories as much",
		[LIMIT_CPU] = "each process starts on that many processors, and can ask for more",
	};
	struct plan_limits *limits = &planner->plan->limits;

	if (!policy_get(planner->policy, OPTION_BEST_EFFORT_LIMITS)) {
		error_set(
			planner->err, ENOTSUP,
			"%s: it takes a cgroup to hold for the whole sandbox, and none can be had here",
			limits->origins[limit]);
		return error_remedy(planner->err,
				    HOW_TO_GET_A_CGROUP "; or add --best-effort-limits");
	}
	limits->per_process[limit] = amount;
	planner_warn(planner, arena_format(planner->arena, "%s: without a cgroup, %s",
					   limits->origins[limit], instead[limit]));
	return 0;
}

static int add_limit(struct planner *planner, enum limit limit, const struct setting *setting)
{
	struct plan *plan = planner->plan;
	struct plan_limits *limits = &plan->limits;
	int64_t amount = limit == LIMIT_PIDS ? with_init(plan, setting->number) : setting->number;
	bool is_counted = limit == LIMIT_PIDS && planner->facts->kernel.counts_processes &&
			  (plan->ids.host_uid != 0 || !planner->facts->root.is_privileged);

	limits->origins[limit] = policy_describe(planner->arena, setting);
	if (limit == LIMIT_MEMORY)
		limits->tmpfs_size = amount;
	if (is_counted)
		limits->per_process[limit] = amount;
	if (!planner->facts->cgroup.offers[limit])
		return is_counted ? 0 : fall_back(planner, limit, amount);
	/* Where the count is exact anyway, there is room for those of set-up that are still ending.
	 */
	limits->in_cgroup[limit] = amount + (is_counted ? 2 : 0);
	limits->cgroup = planner->facts->cgroup;
	return 0;
}

/* A sandbox never gets out of the limits that its caller is under, nor lifts its own. */
static void keep_cgroup(struct planner *planner)
{
	struct plan_limits *limits = &planner->plan->limits;

	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
		int64_t escaped = limits->cgroup.offers[limit] ? limits->cgroup.escaped[limit] : 0;

		if (escaped && (!limits->in_cgroup[limit] || escaped < limits->in_cgroup[limit]))
			limits->in_cgroup[limit] = escaped;
	}
	LIST_ADD(planner->arena, planner->covers,
		 (struct cover){COVER_PROTECT, CGROUP_ROOT, ORIGIN_DEFAULT, .mode = S_IFDIR,
				.is_optional = true, .is_implicit = true});
	planner->plan->waits = true;
}

int plan_limits(struct planner *planner)
{
	const struct setting *timeout = policy_get(planner->policy, OPTION_TIMEOUT);
	struct plan *plan = planner->plan;

	plan->limits.timeout_ms = timeout ? timeout->number : 0;
	plan->limits.timeout_origin = planner_origin(planner, OPTION_TIMEOUT);
	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
		if (policy_get(planner->policy, OPTION_PIDS + limit))
			TRY(add_limit(planner, limit,
				      policy_get(planner->policy, OPTION_PIDS + limit)));
	if (plan->limits.cgroup.way)
		keep_cgroup(planner);
	return 0;
}
