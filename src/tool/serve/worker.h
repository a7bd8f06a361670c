/*
 * A worker is the launcher of one sandbox. That sandbox has no command
 * of its own: each is entered, and the server speaks to its guest.
 */
#pragma once

#include "base/message.h"
#include "plan/plan.h"

enum worker_message {
	WORKER_SOCKET = 1, /* To the forker: that of a new worker. */

	/* To the worker, which ends the sandbox at a hang-up too. */
	WORKER_PROFILE, /* The first. The descriptor holds it. */
	WORKER_ENTER,	/* The descriptor is a socket for a guest. */
	WORKER_END,	/* VALUE is the wait status of its one command, or 0. */
	WORKER_SYNC,	/* It sends this back, after the events that it knows of. */

	/* From it; or else a failure. Each descriptor holds words. */
	WORKER_EVENT, /* One line of JSON. */
	WORKER_LOOKS, /* Those of base/looks.h. Sent only if the sandbox may wait for a command. */
	WORKER_PRIVATE, /* The arguments with which tar finds its private files. */
	WORKER_READY,	/* The data is a struct sandbox_traits. */
};

struct sandbox_traits {
	/* For each command: what the options have of these. The grace and the size may be
	 * INT64_MAX. */
	struct command_limits limits;
	int64_t output_size;

	bool has_other_uid, counts_processes;
	bool reports;	   /* A command may be refused something, or stopped by the launcher. */
	bool has_overlays; /* Some of what it has written is in neither a share nor a private
			      directory. */
};

enum {
	PHASE_TO_WORKER = 1 << 0,
	PHASE_FROM_WORKER = 1 << 1,
};

static const struct message_rule messages_of_worker[] = {
	{.type = WORKER_ENTER, .phases = PHASE_TO_WORKER, .fd = FD_ALWAYS},
	{.type = WORKER_END, .phases = PHASE_TO_WORKER},
	{.type = WORKER_SYNC, .phases = PHASE_TO_WORKER | PHASE_FROM_WORKER},
	{.type = WORKER_EVENT, .phases = PHASE_FROM_WORKER, .fd = FD_ALWAYS},
	{.type = WORKER_LOOKS, .phases = PHASE_FROM_WORKER, .fd = FD_ALWAYS},
	{.type = WORKER_PRIVATE, .phases = PHASE_FROM_WORKER, .fd = FD_ALWAYS},
	{.type = WORKER_READY, .phases = PHASE_FROM_WORKER},
	{0},
};

/*
 * Workers are forks of a process that has seen no request. A fork of the server would carry other
 * runs' data into the sandbox's init, and their size into each command's peak of memory. Returns
 * the socket to it. After a hang-up, it exits with its last worker. SIGCHLD must be ignored.
 */
int worker_start_forker(struct policy *policy, struct error *err);
/* PROFILE is the JSON of a request's, to be added to the policy. The sockets are a pair. */
int worker_start(int forker, int ours, int theirs, const char *profile, struct error *err);

/* What LIMIT allows. That is INT64_MAX for NULL, and for a 0 that stands for no limit. */
int64_t worker_ceiling(const struct setting *limit);
void worker_lower_rlimits(struct command_limits *limits, const struct command_limits *most);

/* Fails if POLICY has an option that only exec can take. */
int worker_check_options(const struct policy *policy, struct error *err);
/* Whether a sandbox with these options changes nothing on the host, and depends only on looks. */
bool worker_may_wait(const struct policy *policy);
