/* --net and --hostname. */
#include <sys/stat.h>

#include "plan/planner.h"

static void share_name_resolution(struct planner *planner, const char *origin)
{
	const struct host_path *resolv_conf = &planner->facts->resolv_conf;
	bool from_image = policy_get(planner->policy, OPTION_ROOT);

	/* A link usually leads into /run, which is absent, so the link itself is covered. */
	if (!resolv_conf->error && S_ISREG(resolv_conf->mode) &&
	    (from_image || resolv_conf->links.count > 0))
		planner_mount(planner, (struct mount_op){.kind = MOUNT_BIND,
							 .rank = RANK_DEFAULT,
							 .target = "/etc/resolv.conf",
							 .bind.source = resolv_conf->path,
							 .read_only = true,
							 .origin = origin});
	if (from_image && planner->facts->hosts && !planner->plan->spec.hostname)
		planner_file(planner, "/etc/hosts", planner->facts->hosts, origin);
}

static bool has_hosts_file(const struct plan *plan)
{
	LIST_EACH(op, plan->spec.mounts)
		if (op->kind == MOUNT_FILE && op->file.serves_names &&
		    text_equal(op->target, "/etc/hosts"))
			return true;
	return false;
}

/* Many programs look their own host name up, and stall or fail if it is unknown. */
static void name_the_host(struct planner *planner, const char *origin)
{
	const char *name = planner->plan->spec.hostname;
	const char *hosts = planner->facts->hosts ? planner->facts->hosts : "127.0.0.1 localhost";

	planner_file(planner, "/etc/hostname", arena_format(planner->arena, "%s\n", name), origin);
	if (!has_hosts_file(planner->plan))
		planner_file(planner, "/etc/hosts",
			     arena_format(planner->arena, "%s\n127.0.1.1 %s\n", hosts, name),
			     origin);
}

int plan_network(struct planner *planner)
{
	const struct setting *hostname = policy_get(planner->policy, OPTION_HOSTNAME);
	const char *net = planner_origin(planner, OPTION_NET);

	if (hostname) {
		planner->plan->spec.hostname = hostname->text;
		planner->plan->origins.hostname = policy_describe(planner->arena, hostname);
		name_the_host(planner, planner->plan->origins.hostname);
	}
	if (!planner->plan->spec.has_network_agent)
		planner->plan->origins.network = net ? net : ORIGIN_DEFAULT;
	if (net) {
		planner->plan->spec.host_network = true;
		share_name_resolution(planner, net);
	}
	return 0;
}
