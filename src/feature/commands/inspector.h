/*
 * Looks on the host at the paths that --monitor has seen fail. The command chooses them, and any of
 * them may be on a file system that stalls, so a process of its own does the looking.
 */
#pragma once

#include "base/process.h"
#include "run/report.h"

/* The first three are set by its owner, and the rest starts zeroed. */
struct inspector {
	const struct plan *plan;
	struct report *report;
	struct helpers *helpers;

	struct queue paths; /* Their tags are intents. */
	pid_t pid;	    /* 0 while there is no process. */
	int socket;
	int64_t deadline; /* For the answer about the first path; 0 until it has been asked. */
	unsigned int stalls;
};

void inspector_add(struct inspector *inspector, const char *path, enum path_intent intent);

void inspector_watch(struct inspector *inspector, struct loop *loop);

/* Call this when the plan has changed. */
void inspector_restart(struct inspector *inspector);
/* Waits for the paths that are left, unless they keep stalling. */
void inspector_finish(struct inspector *inspector);
