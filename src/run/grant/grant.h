/* Widens or narrows a running sandbox, by one grant or revocation at a time. */
#pragma once

#include "run/grant/worker.h"
#include "run/loop.h"

/*
 * A feature's grant() has the pending grant or revocation of one of its options. It returns 1 if
 * the sandbox has that already, or 0 if it will call grants_answer() later.
 */
typedef int grant_step(struct launcher *launcher, struct error *err);

struct grants {
	/* Set by its owner. The first two change with each grant. */
	struct plan *plan;
	struct facts *facts;
	struct host_state *host;
	struct sandbox *sandbox;
	struct launcher *launcher;
	struct helpers *helpers;
	grant_step *after_path; /* NULL, or a feature's: it has each path once that is mounted. */

	struct policy policy; /* The launch's, and all that was granted. */
	bool has_own_settings;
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
		int socket;	  /* To the worker; -1 while a feature has it. */
		grant_step *then; /* What follows the worker, or NULL. */
		enum grant_phase phase;
		int64_t deadline;
		struct grant_change change;
	} pending;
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

/* The loop fails if it is not known what the sandbox has, so that it must end. */
void grants_watch(struct grants *grants, struct loop *loop);

/* For features: */
const struct setting *grants_pending_setting(const struct grants *grants);
/* Has a worker do WORK. If that succeeds, THEN has the grant. */
int grants_start_worker(struct grants *grants, grant_work *work, grant_step *then,
			struct error *err);
/* RESULT is 1 if the sandbox had that already, or still has it by another rule. */
void grants_answer(struct grants *grants, int result, const struct error *err);
