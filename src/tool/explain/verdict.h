/* What a plan makes of one path. */
#pragma once

#include "plan/plan.h"

struct verdict {
	const char *path;   /* With the links that it crosses inside followed. */
	const char *access; /* "read-write", "read-only", "hidden" or "absent". */
	const char *rule;
	bool is_missing; /* It lies in a share, but nothing is there now. */
};

/* TYPED is a path inside, as the user would type it. Looks into the shares on the host. */
int verdict_on_path(struct facts *facts, const struct plan *plan, const char *typed,
		    struct verdict *verdict, struct error *err);
