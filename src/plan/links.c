/* Host links on the way to the paths that the user names. */
#include <errno.h>

#include "plan/planner.h"
#include "plan/tree.h"

static mount_list index_by_source(struct planner *planner)
{
	mount_list shares = {0};

	LIST_EACH(op, planner->plan->spec.mounts)
		if (op->rank == RANK_ASKED && op->is_directory)
			LIST_ADD(planner->arena, shares, *op);
	return tree_by_source(planner->arena, &shares);
}

static bool is_indexed_as(const struct mount_op *op, const struct mount_op *share)
{
	return op->kind == MOUNT_BIND && text_equal(share->target, op->bind.source) &&
	       text_equal(share->bind.source, op->target);
}

/* A cover that is named as on the host must land where a share shows that place. */
static void move_into_share(struct planner *planner, const mount_list *shares,
			    const struct typed_place *typed)
{
	struct mount_op *op = &planner->plan->spec.mounts.items[typed->op];
	const struct host_path *place = typed->host;
	const struct mount_op *share = tree_holder(shares, place->path);
	bool is_home = place == planner->facts->home_place;

	if (!share || (is_home && !text_equal(share->bind.source, share->target)) ||
	    is_indexed_as(op, share))
		return;
	op->target = path_join(planner->arena, share->bind.source,
			       path_beneath(place->path, share->target));

	const char *origin = is_home && op->rank != RANK_ASKED ? "$HOME" : op->origin;

	planner_rely_on(planner, place, origin);
	if (text_equal(op->target, place->path))
		planner_repeat_links(planner, place, origin);
}

/*
 * One run could turn ./vendor into a link to ~/.ssh, and the next run's --ro ./vendor would share
 * it. So a link that a sandbox could have planted is refused.
 */
static int check_link(struct planner *planner, const mount_list *shares,
		      const struct relied_path *use, const struct host_link *link)
{
	const struct mount_op *share = tree_holder(shares, link->path);

	if (!share || (link->owner == 0 && planner->facts->caller.uid != 0))
		return 0;
	if ((share->read_only || (mount_is_scratch(share) && !mount_is_stage(share))) &&
	    path_beneath(use->host->path, share->target))
		return 0;
	error_set(
		planner->err, ELOOP,
		"%s: %s is a symbolic link in a shared directory (%s), where a sandbox could have put it",
		use->origin, link->path, share->origin);
	return error_remedy(planner->err, "if you trust it, name where it leads instead: %s",
			    text_quote(planner->arena, use->host->path));
}

int plan_links(struct planner *planner)
{
	mount_list shares = index_by_source(planner);

	LIST_EACH(place, planner->places)
		move_into_share(planner, &shares, place);
	LIST_EACH(use, planner->uses)
		LIST_EACH(link, use->host->links)
			TRY(check_link(planner, &shares, use, link));
	return 0;
}
