/* A shim opens the shares as the command's UID, so it must be let through the caller's directories.
 */
#include <stdlib.h>

#include "base/sort.h"
#include "plan/planner.h"

static void open_gates(struct planner *planner, const struct host_path *host, const char *origin)
{
	LIST_EACH(gate, host->gates) {
		const char *rest = path_beneath(host->path, gate->path);

		if (gate->owner == planner->facts->caller.uid && rest && *rest)
			LIST_ADD(planner->arena, planner->plan->host.ops,
				 (struct host_op){
					 .kind = HOST_ACL, .path = gate->path, .origin = origin});
	}
}

int planner_compare_host_ops(const void *left_op, const void *right_op)
{
	const struct host_op *left = left_op;
	const struct host_op *right = right_op;

	return left->kind != right->kind ? (int)left->kind - (int)right->kind
					 : path_compare(left->path, right->path);
}

int plan_access(struct planner *planner)
{
	struct plan *plan = planner->plan;
	text_list sources = {0};
	size_t kept = 0;

	if (!plan_uses_shim(plan) || !planner_has_other_uid(planner))
		return 0;
	LIST_EACH(op, plan->spec.mounts)
		if (op->kind == MOUNT_BIND)
			LIST_ADD(planner->arena, sources, op->bind.source);
	text_sort(&sources);
	LIST_EACH(use, planner->uses)
		if (text_search(&sources, use->host->path))
			open_gates(planner, use->host, use->origin);
	LIST_EACH(entry, planner->facts->system)
		open_gates(planner, &entry->host, plan->ids.origin);
	open_gates(planner, &planner->facts->identity.fortify, plan->ids.origin);

	LIST_SORT(plan->host.ops, planner_compare_host_ops);
	LIST_EACH(op, plan->host.ops)
		if (kept == 0 || planner_compare_host_ops(op, &plan->host.ops.items[kept - 1]) != 0)
			plan->host.ops.items[kept++] = *op;
	plan->host.ops.count = kept;
	return 0;
}
