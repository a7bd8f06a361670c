/*
 * Refuses host paths that are reached through a link which a sandbox could have planted. Otherwise
 * one run could turn ./vendor into a link to ~/.ssh, and the next run's --ro ./vendor would share
 * it.
 */
#include <errno.h>

#include "plan/planner.h"
#include "plan/tree.h"

/* The shared directories, arranged by where they are on the host. */
static mount_list index_by_source(struct planner *planner)
{
	mount_list shares = {0};

	LIST_EACH(op, planner->plan->mounts) {
		struct mount_op share = *op;

		if (op->kind != MOUNT_BIND || op->rank != RANK_ASKED || !op->is_directory)
			continue;
		share.target = op->source;
		LIST_ADD(planner->arena, shares, share);
	}
	tree_sort(&shares);
	return shares;
}

static int check_link(struct planner *planner, const mount_list *shares, const struct path_use *use,
		      const struct host_link *link)
{
	const struct mount_op *share = tree_holder(shares, link->path);

	if (!share || (link->owner == 0 && planner->facts->caller.uid != 0))
		return 0;
	if (share->read_only && path_beneath(use->host->path, share->source))
		return 0;
	error_set(
		planner->err, ELOOP,
		"%s: %s is a symbolic link in a shared directory (%s), where a sandbox could have put it",
		use->origin, link->path, share->origin);
	return error_remedy(planner->err, "if you trust it, name where it leads instead: %s",
			    text_quote(planner->arena, use->host->path));
}

int plan_check_links(struct planner *planner)
{
	mount_list shares = {0};
	bool indexed = false;

	LIST_EACH(use, planner->uses) {
		LIST_EACH(link, use->host->links) {
			if (!indexed)
				shares = index_by_source(planner);
			indexed = true;
			TRY(check_link(planner, &shares, use, link));
		}
	}
	return 0;
}
