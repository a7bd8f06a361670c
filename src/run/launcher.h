/*
 * The process that stays on the host and stands in for the command. It enforces rules, so once the
 * command runs it is one poll loop that waits for nothing else: whatever can stall is left to a
 * helper process.
 */
#pragma once

#include "run/control.h"
#include "run/covers/watch.h"
#include "run/loop.h"
#include "run/output_log.h"
#include "run/sidecar.h"

/* What lasts from one try at a launch to the next. */
struct launch {
	struct report report;
	struct facts facts;
	part_list parts;
	struct early_init early;
	struct run_outcome *outcome;
	int caller;	 /* Under --detach, a socket to it until the command runs; otherwise -1. */
	bool is_hurried; /* A timeout or a signal has ended it, so it waits for no slow reader. */
	bool owes_announcement; /* Until the engine is known to work. */
};

struct launcher {
	struct launch *launch;
	struct plan *plan;
	struct report *report;

	feature_list features; /* Those that have been started. */
	part_list parts;

	struct host_state host;
	struct sandbox sandbox;
	struct job job;
	struct helpers helpers; /* Those that stay on the host. */

	struct sidecars sidecars;
	struct cover_watch covers;
	struct grants grants;
	struct control control;
	struct output_log log;

	int64_t started_at; /* 0 until the command runs. */
	int64_t list_at;    /* When to try again to list the sandbox; or 0. */
	int64_t kill_at;    /* When init will have failed to end the sandbox; or 0. */
	bool was_ended;
};

/* Starts the plan's sandbox, and returns when all of it is gone. Signals must be blocked. */
int launcher_run(struct launch *launch, struct plan *plan, struct error *err);

/* Call this when a grant has changed the plan's mounts. */
void launcher_follow_grant(struct launcher *launcher);

/* Has the plan's warnings said. Only SIGKILL could end a wait for the reader, were signals blocked.
 */
void launcher_announce(struct launch *launch, const struct plan *plan);

/* Takes it as far as the command's start, in start.c. */
int launcher_start(struct launcher *launcher, struct error *err);
