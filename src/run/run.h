/* A sandbox's life, from a policy to its command's exit. */
#pragma once

#include "ns/protocol.h"
#include "plan/plan.h"

struct run_outcome {
	int wait_status;
	/* The user's Ctrl-C ended the command, so the launcher should seem to have died of it too.
	 */
	bool interrupted;
	bool has_exited; /* INIT_EXITED has come. */
	enum end_reason reason;
	int64_t wall_ms, cpu_ms, peak_bytes; /* Negative where it is not known. */
	char detached_id[32]; /* If this is set, the sandbox runs on, and the rest is not. */
};

/* Takes in what init or a guest says of a command's end. Other messages are passed over. */
void outcome_hear(struct run_outcome *outcome, const struct message *message);
/* The word for it in the exited event. */
const char *outcome_reason(const struct run_outcome *outcome);

enum run_voice {
	RUN_DETAIL, /* Only for -v. */
	RUN_HINT,
	RUN_ASKED, /* Output that an option asks for. */
	RUN_WARNING,
};

struct run_request {
	const struct policy *policy;
	bool set_up_only;     /* Build the sandbox, run nothing in it, and call no one back. */
	struct usage *usage;  /* For a policy that is for learning: it is filled in, and no refusal
				 is said. */
	int *mount_namespace; /* Unless NULL, it is given the sandbox's, whose files so outlast it.
			       */

	/* Unless NULL, it gets each event at once, and there is no other reader. */
	void (*take_event)(const char *line);

	const void *listener; /* Passed to the two functions below. */
	enum run_voice
		softest; /* A launch says nothing softer, and so needs no process to write it. */
	void (*announce)(const void *listener, const struct plan *plan); /* Before it is run. */
	/* It may be called in another process, which can do little more than write to standard
	 * error. */
	void (*notify)(const void *listener, enum run_voice voice, const char *text);
	/* Unless NULL, it gets each of those lines too, in the launcher, and must not wait. */
	void (*repeat)(const char *text);
};

/*
 * Puts the process in a known state, whatever its parent closed or ignored, and cleans up after
 * launchers that were killed. Call this before opening anything.
 */
int run_adopt_process(bool *has_swept, struct error *err);

/*
 * Probes, plans, runs and cleans up. Fails if the command did not start. On success it leaves
 * signals blocked, and descriptors 0, 1 and those kept given away: the process should exit soon
 * after.
 */
int run_policy(const struct run_request *request, struct run_outcome *outcome, struct error *err);

/* The plan that run_policy() would carry out now. Changes nothing. */
int run_foresee(const struct policy *policy, struct facts *facts, struct plan *plan,
		struct error *err);
/* Runs POLICY's command in the running sandbox that has this name or ID, as run_policy() would.
 * Only the options for one command count. In enter.c.
 */
int run_enter(const char *name, const struct policy *policy, struct run_outcome *outcome,
	      struct error *err);
/* Tells the reader of the policy's --status-fd, if there is one, why fortify exits with STATUS.
 * Returns whether standard error can go without. */
bool run_report_failure(const struct policy *policy, const struct error *failure, int status);
/* Both stages of planning, from FACTS that probe_facts() has filled in. */
int run_make_plan(const struct policy *policy, struct facts *facts, struct plan *plan,
		  struct error *err);

/* Whether the command has failed or crashed so soon that it had probably not begun its work. */
bool run_has_failed_at_start(const struct run_outcome *outcome);
