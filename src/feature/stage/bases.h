/*
 * A stage's memory of what the host had. A run marks the time of its start; settling it afterwards
 * gives each new change a base of its own.
 */
#pragma once

#include "feature/stage/changes.h"

struct bases {
	LIST(struct base) all; /* Sorted by path. */
	int64_t started;       /* Of the run that is not yet settled; or 0. */
	bool was_cut;	       /* The machine has been started again since. */
};

int bases_read(struct arena *arena, const struct stage *stage, struct bases *bases,
	       struct error *err);
/* NULL if it has none. */
const struct base *bases_find(const struct bases *bases, const char *path);

/* These are for the stage's holder. */
int bases_mark_start(const struct stage *stage, struct error *err);
/* For before the stage is changed by anything but a run: it needs settling if that is cut short. */
void bases_mark_work(const struct stage *stage);
bool bases_have_work_mark(const struct stage *stage);
/* False also if the host has changed a file of which the stage keeps a mere copy. */
bool bases_are_settled(const struct stage *stage);
/* Keeps those of CHANGES, and ends the run. */
int bases_write(const struct changes *changes, struct error *err);
