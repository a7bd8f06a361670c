/* The options that limit time, processes, memory and disk. */
#include <errno.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/cgroupfs.h"
#include "plan/planner.h"
#include "policy/value.h"

#define HOW_TO_GET_A_CGROUP                                                                        \
	"run fortify in a session with a systemd of the user's (loginctl enable-linger), or in a " \
	"delegated cgroup v2 (Delegate=yes)"

/* Init, and the helpers in the sandbox's user namespace, count as the command's processes do. */
static int64_t with_ours(const struct plan *plan, int64_t processes)
{
	return processes + 1 + (plan->spec.guard_origin != NULL) + plan->spec.has_network_agent +
	       plan->spec.has_file_server;
}

static void limit_without_cgroup(struct plan *plan, enum limit limit, int64_t amount)
{
	struct spec_limits *limits = &plan->spec.limits;

	if (limit == LIMIT_PIDS) {
		limits->processes = with_ours(plan, amount);
	} else if (limit == LIMIT_MEMORY) {
		limits->whole.memory_bytes = amount;
	} else {
		limits->processor_thousandths = amount;
	}
}

static int fall_back(struct planner *planner, enum limit limit, int64_t amount)
{
	static const char *const instead[] = {
		[LIMIT_PIDS] =
			"RLIMIT_NPROC is set, which on this host may count more than the sandbox, or nothing",
		[LIMIT_MEMORY] =
			"it is measured every 20 ms, and a hostile program can hide memory",
		[LIMIT_CPU] = "each process starts on that many processors, and can ask for more",
	};
	const char *origin = planner->plan->origins.limits[limit];

	if (!policy_get(planner->policy, OPTION_BEST_EFFORT_LIMITS)) {
		error_set(
			planner->err, ENOTSUP,
			"%s: it takes a cgroup to hold for the whole sandbox, and none can be had here",
			origin);
		return error_remedy(planner->err,
				    HOW_TO_GET_A_CGROUP "; or add --best-effort-limits");
	}
	limit_without_cgroup(planner->plan, limit, amount);
	planner_warn(planner, arena_format(planner->arena, "%s: without a cgroup, %s", origin,
					   instead[limit]));
	return 0;
}

static int add_limit(struct planner *planner, enum limit limit, const struct setting *setting)
{
	struct plan *plan = planner->plan;
	const int64_t amount = setting->number;
	bool is_counted = limit == LIMIT_PIDS && planner->facts->kernel.counts_processes &&
			  (plan->ids.host_uid != 0 || !planner->facts->root.is_privileged);

	plan->origins.limits[limit] = policy_describe(planner->arena, setting);
	if (limit == LIMIT_PIDS)
		plan->spec.limits.processes_origin = plan->origins.limits[limit];
	if (is_counted)
		limit_without_cgroup(plan, limit, amount);
	if (!planner->facts->cgroup.offers[limit])
		return is_counted ? 0 : fall_back(planner, limit, amount);
	/* Init is in the cgroup. Where the count is exact anyway, there is room for those of set-up
	 * that are still ending. */
	plan->host.cgroup.amounts[limit] = amount + (limit == LIMIT_PIDS) + (is_counted ? 2 : 0);
	plan->host.cgroup.facts = planner->facts->cgroup;
	return 0;
}

static void tell_of_leaving(struct planner *planner, const struct cgroup_facts *facts)
{
	const char *const *origins = planner->plan->origins.limits;
	const char *origin = origins[LIMIT_MEMORY] ? origins[LIMIT_MEMORY]
			     : origins[LIMIT_CPU]  ? origins[LIMIT_CPU]
						   : origins[LIMIT_PIDS];
	const char *fact =
		arena_format(planner->arena, "%s: the sandbox cannot stay beneath your cgroup %s",
			     origin, facts->left);

	if (facts->lost.count == 0)
		LIST_ADD(planner->arena, planner->plan->notes, fact);
	else
		planner_warn(
			planner,
			arena_format(
				planner->arena,
				"%s, and leaves behind its %s; to keep that, run fortify in a unit with Delegate=yes",
				fact, text_join(planner->arena, &facts->lost, ", ")));
}

/* A sandbox is never silently out of the limits that its caller is under, nor lifts its own. */
static void keep_cgroup(struct planner *planner)
{
	struct plan_cgroup *cgroup = &planner->plan->host.cgroup;

	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++) {
		int64_t callers = cgroup->facts.offers[limit] ? cgroup->facts.callers[limit] : 0;

		if (callers && (cgroup->amounts[limit] ? callers < cgroup->amounts[limit]
						       : cgroup->facts.left != NULL))
			cgroup->amounts[limit] = callers;
	}
	if (cgroup->facts.left)
		tell_of_leaving(planner, &cgroup->facts);
	LIST_ADD(planner->arena, planner->covers,
		 (struct cover){.kind = COVER_PROTECT,
				.path = CGROUP_ROOT,
				.origin = ORIGIN_DEFAULT,
				.mode = S_IFDIR,
				.is_optional = true,
				.is_implicit = true,
				.cause = CAUSE_DEFAULT});
	planner->plan->spec.waits = true;
}

static int64_t amount_of(const struct policy *policy, enum option_id id, int64_t otherwise)
{
	const struct setting *setting = policy_get(policy, id);

	return setting ? setting->number : otherwise;
}

struct command_limits plan_command_limits(const struct policy *policy)
{
	struct command_limits limits = {.timeout_ms = amount_of(policy, OPTION_TIMEOUT, 0),
					.grace_ms =
						amount_of(policy, OPTION_GRACE, DEFAULT_GRACE_MS),
					.cpu_ms = amount_of(policy, OPTION_CPU_TIME, 0),
					.memory_bytes = amount_of(policy, OPTION_MEMORY, 0)};

	POLICY_EACH(setting, policy, OPTION_RLIMIT) {
		const int resource = value_rlimit_resource(setting->text);

		limits.rlimits[resource].is_set = true;
		limits.rlimits[resource].value = (rlim_t)setting->number;
	}
	return limits;
}

/* A cgroup counts the files of a tmpfs as memory. They must fill that before it has none left. */
static int limit_disk(struct planner *planner)
{
	const int64_t memory = amount_of(planner->policy, OPTION_MEMORY, 0);
	const int64_t disk = amount_of(planner->policy, OPTION_DISK, 0);
	struct plan *plan = planner->plan;
	struct spec_limits *limits = &plan->spec.limits;
	int64_t *in_cgroup = &plan->host.cgroup.amounts[LIMIT_MEMORY];

	plan->origins.disk = planner_origin(planner, disk ? OPTION_DISK : OPTION_MEMORY);
	if (plan->engine != ENGINE_LANDLOCK) {
		limits->tmpfs_size = disk ? disk : memory - MIN(*in_cgroup / 4, 64 << 20);
		if (disk && *in_cgroup) {
			*in_cgroup += disk;
			limits->whole.memory_bytes = memory;
		}
		return 0;
	}
	limits->measured_disk_bytes = disk;
	if (disk && !policy_get(planner->policy, OPTION_BEST_EFFORT_LIMITS)) {
		error_set(planner->err, ENOTSUP, "%s: without namespaces, it can only be measured",
			  plan->origins.disk);
		return error_remedy(planner->err, "add --best-effort-limits");
	}
	if (disk)
		planner_warn(
			planner,
			arena_format(
				planner->arena,
				"%s: without namespaces, it is measured every 20 ms, and a hostile program can hide files",
				plan->origins.disk));
	return 0;
}

int plan_limits(struct planner *planner)
{
	struct plan *plan = planner->plan;

	plan->spec.limits.whole = plan_command_limits(planner->policy);
	plan->spec.limits.whole.memory_bytes =
		0; /* Unless it turns out that it must be measured. */
	POLICY_EACH(setting, planner->policy, OPTION_RLIMIT)
		LIST_ADD(planner->arena, plan->origins.rlimits,
			 policy_describe(planner->arena, setting));
	plan->origins.grace = planner_origin(planner, OPTION_GRACE);
	plan->origins.cpu_time = planner_origin(planner, OPTION_CPU_TIME);
	plan->origins.timeout = planner_origin(planner, OPTION_TIMEOUT);
	for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
		if (policy_get(planner->policy, limit_option(limit)))
			TRY(add_limit(planner, limit,
				      policy_get(planner->policy, limit_option(limit))));
	TRY(limit_disk(planner));
	if (plan->host.cgroup.facts.way)
		keep_cgroup(planner);
	plan->spec.limits.has_memory_cgroup = plan->host.cgroup.amounts[LIMIT_MEMORY] != 0;
	return 0;
}
