/* Widens or narrows a running sandbox, by one grant or revocation at a time. */
#pragma once

#include "feature/network/relay.h"
#include "run/grant/worker.h"

struct grants {
	/* Set by its owner. The first two change with each grant. */
	struct plan *plan;
	struct facts *facts;
	struct host_state *host;
	struct sandbox *sandbox;
	struct network *network;
	struct helpers *helpers;

	struct policy policy; /* The launch's, and all that was granted. */
	bool has_own_settings;
	bool has_name_service; /* A grant has brought it. */
	int count;
	struct arena tree; /* What the plan's mounts are in, after a grant. */

	/* The one that is under way. */
	struct pending_grant {
		int client; /* -1 if there is none. */
		struct arena arena;
		enum option_id option;
		const char *value;
		bool revokes;
		struct policy parsed; /* It has that one setting. */
		pid_t worker;
		int socket; /* To the worker; -1 while the relay has it. */
		enum grant_phase phase;
		int64_t deadline;
		struct grant_change change;
	} pending;
};

enum {
	GRANTS_POLL_COUNT = 2
};

/* POLICY must outlive it. */
void grants_open(struct grants *grants, const struct policy *policy);
void grants_close(struct grants *grants);

static inline bool grants_are_busy(const struct grants *grants)
{
	return grants->pending.client >= 0;
}

/* Takes the CLIENT's socket over, and answers on it when the grant holds or has failed. */
void grants_begin(struct grants *grants, enum option_id option, const char *value, bool revokes,
		  int client);

/* Fills in POLLED, and returns TIMEOUT or a shorter one. */
int grants_watch(const struct grants *grants, struct pollfd polled[GRANTS_POLL_COUNT], int timeout);
/* Returns 1 if the plan has new mounts. Fails if it is not known what the sandbox has, so it must
 * end. */
int grants_attend(struct grants *grants, const struct pollfd polled[GRANTS_POLL_COUNT],
		  struct error *err);
