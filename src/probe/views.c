/* The mounts that an overlay on a read-only share would leave out. */
#include <fcntl.h>

#include "base/mount_table.h"
#include "plan/tree.h"
#include "probe/probe.h"

void probe_views(const struct policy *policy, const struct plan *plan, struct facts *facts)
{
	struct arena *arena = &facts->arena;
	bool wants_mounts = false;

	facts->mount_points.count = 0;
	if (!policy_get(policy, OPTION_HIDE) || policy_get(policy, OPTION_LIVE_SHARES))
		return;

	const mount_list shares = tree_by_source(arena, &plan->spec.mounts);

	LIST_EACH(cover, facts->covers) {
		const struct mount_op *share =
			cover->kind == COVER_HIDE ? tree_holder(&shares, cover->path) : NULL;

		/* The mounts beneath what root's launcher opens are not locked, so an overlay would
		 * silently leave them out. */
		wants_mounts |= share && share->bind.id_mapped;
	}

	const mount_table table = wants_mounts
					  ? mount_table_read(arena, AT_FDCWD, "/proc/self/mounts")
					  : (mount_table){0};

	LIST_EACH(entry, table)
		LIST_ADD(arena, facts->mount_points, entry->path);
}
