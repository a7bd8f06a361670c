/* Puts one staged file or link in its place on the host, at a stroke. */
#pragma once

#include "feature/stage/changes.h"

/* The directory that holds it, on both sides. */
struct placer {
	const struct changes *changes;
	int staged, host;
	/* Otherwise it is copied, and so gets the group and the ACL that the host's directory
	 * gives. */
	bool may_move;
	bool has_copied;
	bool has_cut_acl; /* Of the last file. */
};

/*
 * TWIN is the path of another name of the same file that is on the host already, or NULL. Returns
 * -1 with errno set if it cannot: EEXIST if the host has made one where CHANGE has none, unless
 * REPLACES.
 */
int place_file(struct placer *placer, const struct change *change, const char *twin, bool replaces);

/* Whether an extended attribute of that NAME is harmless. */
bool place_keeps_attribute(const char *name);

/* Removes the half-made copy that a kill may have left on the host. */
void place_remove_drafts(const struct changes *changes);
