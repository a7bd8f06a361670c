/* $XDG_DOWNLOAD_DIR and its kin, at the start of a path. */
#pragma once

#include "policy/policy.h"

/* Writes them out in every setting that names a path, and fills in the policy's user directories.
 */
int directories_expand(struct policy *policy, struct error *err);

/* Where the one with that NAME is, perhaps with "~" in front. If that is unknown, its usual place.
 */
const char *directories_find(struct arena *arena, const char *name);
