/* What this host supports, found out by trying wherever that is harmless. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

struct check {
	const char *name;
	bool ok;
	const char *detail;
	const char *remedy; /* NULL if there is nothing to do. */
};

struct checkup {
	struct arena arena;
	bool exec_works;
	LIST(struct check) checks;
};

/* Fills in a zeroed CHECKUP. */
void checkup_run(struct checkup *checkup);
