/* Hides fortify's store, wherever a share shows it. */
#include <errno.h>

#include "plan/planner.h"
#include "plan/tree.h"

int plan_covers(struct planner *planner)
{
	const char *store = planner->facts->store;
	mount_list *ops = &planner->plan->mounts;
	text_list places = {0};

	LIST_EACH(op, *ops) {
		if (op->kind != MOUNT_BIND)
			continue;
		if (path_beneath(op->source, store)) {
			error_set(planner->err, EPERM, "%s: fortify's own store cannot be shared",
				  op->origin);
			return error_remedy(planner->err, "leave that option out");
		}

		const char *rest = path_beneath(store, op->source);
		const char *inside = rest ? path_join(planner->arena, op->target, rest) : NULL;

		if (inside && tree_holder(ops, inside) == op)
			LIST_ADD(planner->arena, places, inside);
	}
	if (places.count == 0)
		return 0;
	LIST_ADD(planner->arena, planner->plan->host_ops,
		 (struct host_op){HOST_DIRECTORY, store, .origin = ORIGIN_DEFAULT});
	LIST_EACH(place, places)
		planner_mount(planner, (struct mount_op){MOUNT_TMPFS, .target = *place,
							 .mode = 0111, .read_only = true});
	tree_sort(ops);
	return 0;
}
