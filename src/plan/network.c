/* --net and --hostname. */
#include <sys/stat.h>

#include "plan/planner.h"

static void share_name_resolution(struct planner *planner, const char *origin)
{
	const struct host_path *resolv_conf = &planner->facts->resolv_conf;
	bool from_image = policy_system(planner->policy);

	/* A link usually leads into /run, which is absent, so the link itself is covered. */
	if (!resolv_conf->error && S_ISREG(resolv_conf->mode) &&
	    (from_image || resolv_conf->links.count > 0))
		planner_mount(planner, (struct mount_op){.kind = MOUNT_BIND,
							 .rank = RANK_DEFAULT,
							 .target = "/etc/resolv.conf",
							 .bind.source = resolv_conf->path,
							 .read_only = true,
							 .origin = origin});
}

static bool has_hosts_file(const struct plan *plan)
{
	LIST_EACH(op, plan->spec.mounts)
		if (op->kind == MOUNT_FILE && text_equal(op->target, "/etc/hosts"))
			return true;
	return false;
}

/* Many programs look localhost or their own host name up, and stall or fail if it is unknown. */
static void add_hosts_file(struct planner *planner, const char *origin)
{
	const char *text = planner->facts->hosts ? planner->facts->hosts : "";
	const struct setting *hostname = policy_get(planner->policy, OPTION_HOSTNAME);
	const text_list known = text_split(planner->arena, text, " \t\n");

	if (!text_find(&known, "localhost"))
		text = arena_format(planner->arena, "127.0.0.1 localhost\n::1 localhost\n%s", text);
	if (hostname || !policy_get(planner->policy, OPTION_NET))
		text = arena_format(planner->arena, "%s\n127.0.1.1 %s\n", text,
				    hostname ? hostname->text : planner->facts->hostname);
	planner_file(planner, "/etc/hosts", text, origin);
}

int plan_network(struct planner *planner)
{
	const struct setting *hostname = policy_get(planner->policy, OPTION_HOSTNAME);
	const char *net = planner_origin(planner, OPTION_NET);
	const struct setting *asker = hostname ? hostname : policy_system(planner->policy);
	const char *hosts = asker ? policy_describe(planner->arena, asker) : NULL;

	if (hostname) {
		planner->plan->spec.hostname = hostname->text;
		planner->plan->origins.hostname = hosts;
		planner_file(planner, "/etc/hostname",
			     arena_format(planner->arena, "%s\n", hostname->text), hosts);
	}
	if (hosts && !has_hosts_file(planner->plan))
		add_hosts_file(planner, hosts);
	if (!planner->plan->spec.has_network_agent && !planner->plan->spec.landlock.has_proxy)
		planner->plan->origins.network = net ? net : ORIGIN_DEFAULT;
	if (net) {
		planner->plan->spec.host_network = true;
		share_name_resolution(planner, net);
	}
	return 0;
}
