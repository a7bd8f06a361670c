/*
 * The process that stays on the host and stands in for the command. It enforces rules, so once the
 * command runs it is one poll loop that waits for nothing else: whatever can stall is left to a
 * helper process.
 */
#pragma once

#include "feature/commands/reports.h"
#include "feature/desktop/sound/serve.h"
#include "feature/git/watch.h"
#include "feature/outside/calls.h"
#include "feature/stage/use.h"
#include "run/control.h"
#include "run/covers/watch.h"
#include "run/sidecar.h"

/* What lasts from one try at a launch to the next. */
struct launch {
	struct report report;
	struct facts facts;
	struct stage_use stage;
	struct run_outcome *outcome;
	int caller;	 /* Under --detach, a socket to it until the command runs; otherwise -1. */
	bool is_hurried; /* As the job was, at its end. */
	bool owes_announcement; /* Until the engine is known to work. */
};

/* Only launcher.c and start.c see this. Each other file has its own part. */
struct launcher {
	struct launch *launch;
	struct plan *plan;

	struct host_state host;
	struct sandbox sandbox;
	struct job job;
	struct helpers helpers; /* Those that stay on the host. */

	struct sidecars sidecars;
	struct network network;
	struct sound_filter sound;
	struct outside outside;
	struct guard_reports guard;
	struct cover_watch covers;
	struct git_watch git;
	struct grants grants;
	struct control control;

	int wayland_lifeline;
	int output; /* Under --detach, what the command writes; otherwise -1. */

	int64_t started_at; /* 0 until the command runs. */
	int64_t list_at;    /* When to try again to list the sandbox; or 0. */
	int64_t kill_at;    /* When init will have failed to end the sandbox; or 0. */
	bool was_ended;
};

/* Starts the plan's sandbox, and returns when all of it is gone. Signals must be blocked. */
int launcher_run(struct launch *launch, struct plan *plan, struct error *err);

/* Has the plan's warnings said. Only SIGKILL could end a wait for the reader, were signals blocked.
 */
void launcher_announce(struct launch *launch, const struct plan *plan);

/* Takes it as far as the command's start, in start.c. */
int launcher_start(struct launcher *launcher, struct error *err);
