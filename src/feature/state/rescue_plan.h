/* --rescue, for a share that a running sandbox is granted. */
#pragma once

#include "plan/plan.h"

/* Sets the marks of SHARE. Returns the op that puts a directory around it on the disk, or none. */
mount_list rescue_beside_grant(struct arena *arena, const struct plan *running,
			       struct mount_op *share);
/* Adds PLACE to OPS, instead of the one that has its target. They must be sorted afterwards. */
void rescue_put_place(struct arena *arena, mount_list *ops, const struct mount_op *place);
