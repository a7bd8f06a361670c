/* What changes in a running sandbox when it is granted a path, or more files. */
#pragma once

#include "plan/plan.h"

/* A path that is granted to a running sandbox. */
struct plan_grant {
	const char *path;
	bool writes;
	const char *origin;
	bool is_socket;
	const struct host_path *host; /* With the links that PATH was named through. */
	/* Filled in: */
	/* The share, what lies beneath it, and then the rest. If it is there, only missing links.
	 */
	mount_list ops;
	/* A directory around the share that is first put on the disk, for --rescue; or none. */
	mount_list place;
	int (*make_place)(const struct plan *plan, const mount_list *place, struct error *err);
	size_t first_host_op;
};

/*
 * WIDER is the plan that the sandbox would have had with the grant, from these FACTS. Turns it into
 * the plan of the RUNNING sandbox once the grant's ops, and the host ops from its first, are done.
 */
int plan_grant(const struct plan *running, const struct facts *facts, struct plan_grant *grant,
	       struct plan *wider, struct error *err);
/* The mounts of the RUNNING sandbox once it has those FILES. */
mount_list plan_add_files(const struct plan *running, struct plan *wider, const mount_list *files);
