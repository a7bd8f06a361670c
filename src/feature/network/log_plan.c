/* --network-log. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"
#include "feature/network/network.h"
#include "plan/tree.h"

static const struct host_path *found_file(const struct planner *planner)
{
	const size_t count = planner->facts->paths[OPTION_NETWORK_LOG].count;

	return count ? &planner->facts->paths[OPTION_NETWORK_LOG].items[count - 1] : NULL;
}

int plan_network_log(struct planner *planner)
{
	const struct host_path *file = found_file(planner);
	struct relay_plan *relay = relay_plan_to_fill(planner->plan);

	if (!file)
		return 0;
	relay->log = file->path;
	relay->log_origin = planner_origin(planner, OPTION_NETWORK_LOG);
	if (file->error && file->error != ENOENT)
		return error_set(planner->err, file->error, "%s: %s", relay->log_origin,
				 strerror(file->error));
	if (file->error || S_ISREG(file->mode))
		return 0;
	error_set(planner->err, EINVAL, "%s: that is not a regular file", relay->log_origin);
	return error_remedy(planner->err, "name a file, and follow it with tail -f");
}

/* By leaving a link behind, an earlier sandbox could have us append its words to any file. */
static int check_links(struct planner *planner, const struct host_path *file)
{
	const char *typed = policy_get(planner->policy, OPTION_NETWORK_LOG)->text;
	const char *name = strrchr(typed, '/') ? strrchr(typed, '/') + 1 : typed;
	const mount_list *ops = &planner->plan->spec.mounts;

	LIST_EACH(link, file->links) {
		const char *inside = tree_inside_path(planner->arena, ops, link->path);
		const struct mount_op *share = inside ? tree_holder(ops, inside) : NULL;

		if (!text_equal(path_name(link->path), name) && !tree_writes_host(share))
			continue;
		error_set(planner->err, ELOOP, "%s: %s is a symbolic link",
			  relay_plan_to_fill(planner->plan)->log_origin, link->path);
		return error_remedy(planner->err, "name a regular file by its real path");
	}
	return 0;
}

/* The launcher makes the file before the sandbox is built. */
int plan_network_log_cover(struct planner *planner)
{
	const struct host_path *file = found_file(planner);

	if (!file)
		return 0;
	LIST_ADD(planner->arena, planner->covers,
		 (struct cover){.kind = COVER_PROTECT,
				.path = file->path,
				.origin = relay_plan_to_fill(planner->plan)->log_origin,
				.mode = S_IFREG});
	return check_links(planner, file);
}
