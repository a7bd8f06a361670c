/* fortify undo: takes back what a run has changed in the checkout around the working directory. */
#pragma once

#include "feature/checkout/snapshot.h"

struct undo_request {
	const char *id;	 /* NULL for the last run that is not undone. */
	text_list paths; /* As they were typed. If there are any, nothing else changes. */
	bool is_dry;
	void (*show)(const char *line); /* What changes. */
	void (*say)(const char *line);	/* What stays, and why. */
};

/* Those that have something to undo, the newest first. */
int undo_list(struct arena *arena, snapshot_list *snapshots, struct error *err);
/* Returns 1 if something stays that the snapshot has otherwise, or else 0. */
int undo(const struct undo_request *request, struct error *err);
