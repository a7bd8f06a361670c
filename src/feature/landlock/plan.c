#include "base/kernel.h"
#include "feature/landlock/landlock.h"
#include "feature/network/network.h"
#include "plan/tree.h"

static void name_proxy(struct planner *planner, const struct relay_plan *relay)
{
	static const char *const names[] = {"http_proxy", "https_proxy", "HTTP_PROXY",
					    "HTTPS_PROXY"};
	const char *origin = planner->plan->origins.network;
	const struct ip_text host = ip_format(&relay->front);

	for (size_t i = 0; i < COUNT_OF(names); i++)
		planner_replace_variable(
			planner, names[i],
			arena_format(planner->arena, "http://%s:%d", host.text, relay->front_port),
			origin);
	planner_replace_variable(planner, "no_proxy", "localhost,127.0.0.1,::1", origin);
	planner_replace_variable(planner, "NO_PROXY", "localhost,127.0.0.1,::1", origin);
	planner_java_options(
		planner,
		arena_format(
			planner->arena,
			"-Dhttp.proxyHost=%s -Dhttp.proxyPort=%d -Dhttps.proxyHost=%s -Dhttps.proxyPort=%d",
			host.text, relay->front_port, host.text, relay->front_port),
		origin);
}

/* NULL if it can. A 32-bit program's socketcall() hides its arguments from the filter. */
static const char *why_no_loopback(const struct spec *spec)
{
	if (spec->filter & FILTER_MULTIARCH)
		return "beside --multiarch";
	return spec->landlock.abi < LANDLOCK_ABI_TCP ? "without Landlock 4 (Linux 6.7)" : NULL;
}

static int plan_loopback(struct planner *planner)
{
	struct plan *plan = planner->plan;
	struct relay_plan *relay = relay_plan_to_fill(plan);
	const char *why_not = why_no_loopback(&plan->spec);

	if (plan->spec.host_network)
		return 0;
	if (why_not && relay->is_used && !relay->only_observes) {
		planner_refuse_for_landlock(planner, arena_format(planner->arena, "%s %s",
								  plan->origins.network, why_not));
		return error_remedy(planner->err,
				    "leave that out, or run where namespaces are allowed");
	}
	if (why_not) {
		LIST_ADD(planner->arena, plan->notes,
			 arena_format(planner->arena,
				      "%s, it has no loopback, and --monitor sees no hosts",
				      why_not));
		plan->spec.landlock.has_proxy = false;
		relay->front_port = 0;
		return 0;
	}
	plan->spec.landlock.has_loopback = true;
	plan->spec.landlock.seals &= ~(unsigned int)SEAL_NETWORK;
	if (!relay->is_used)
		return 0;
	name_proxy(planner, relay);
	if (!relay->only_observes)
		planner_warn_of_engine(
			planner, "only programs that obey https_proxy reach the allowed hosts");
	return 0;
}

static bool is_shared(const struct plan *plan, const char *path)
{
	const struct mount_op *holder = tree_holder(&plan->spec.mounts, path);

	return holder && holder->kind == MOUNT_BIND;
}

static void plan_shared_memory(struct planner *planner)
{
	mount_list *ops = &planner->plan->spec.mounts;
	struct mount_op op = {
		.kind = MOUNT_DIRECTORY, .origin = ORIGIN_DEFAULT, .cause = CAUSE_DEFAULT};

	LIST_EACH(own, *ops)
		if (own->kind == MOUNT_TMPFS)
			op.target = path_join(planner->arena, own->target, "shm");
	landlock_plan_to_fill(planner->plan)->shared_memory = op.target;
	LIST_ADD(planner->arena, *ops, op);
	tree_sort(ops);
}

int plan_stand_ins(struct planner *planner)
{
	struct plan *plan = planner->plan;
	struct spec *spec = &plan->spec;
	const struct variable *temporary = plan_find_variable(plan, "TMPDIR");

	if (!is_shared(plan, "/dev/shm"))
		plan_shared_memory(planner);
	/* Java ignores TMPDIR, and the proxy variables too. */
	if (temporary && !tree_writes_host(tree_holder(&spec->mounts, "/tmp")))
		planner_java_options(planner,
				     arena_format(planner->arena, "-Djava.io.tmpdir=%s",
						  text_quote(planner->arena, temporary->value)),
				     plan->origins.engine);
	spec->landlock.is_monitored = plan->monitored & ~(1U << REFUSAL_DBUS | 1U << REFUSAL_NET);
	spec->watch = (struct filter_watch){.paths = plan_monitors(plan, REFUSAL_FILE),
					    .refusals = plan_monitors(plan, REFUSAL_SYSCALL)};
	/* The supervisor's second thread counts as a process. */
	spec->limits.processes += spec->limits.processes > 0;
	plan->host.cgroup.amounts[LIMIT_PIDS] += plan->host.cgroup.amounts[LIMIT_PIDS] > 0;
	return plan_loopback(planner);
}
