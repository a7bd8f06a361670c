/* The ID maps of a user namespace, and taking on the command's IDs in it. */
#pragma once

#include "ns/spec.h"

struct id_pair {
	uid_t uid;
	gid_t gid;
};

/* For the PROCESS of that name in the directory PROC. Returns -1 with errno set if it cannot. */
int ids_write_maps(int proc, const char *process, struct id_pair inside, struct id_pair outside);
/* For this process, which had the IDs OUTSIDE when it made its namespace. */
int ids_map_self(struct id_pair inside, struct id_pair outside, struct error *err);

/*
 * A command may have left files of mode 0. This gives the process the right to ignore the modes of
 * its own files, in a user namespace. It is for good, and comes before it opens any of them.
 */
int ids_gain_access(struct error *err);

/* In a namespace that has its maps. Afterwards the process still has all capabilities. */
int ids_assume(const struct spec_ids *ids, struct error *err);

/* For good. With a range, those over files stay, and programs inherit them. Sets errno. */
int ids_drop_capabilities(const struct spec_ids *ids);

/* The error for a step that has just failed to give root's sandbox its unprivileged IDs. */
int ids_refuse_spare(struct error *err);
