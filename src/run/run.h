/* A sandbox's life, from a policy to its command's exit. */
#pragma once

#include "plan/plan.h"

struct run_outcome {
	int wait_status;
	/* The user's Ctrl-C ended the command, so the launcher should seem to have died of it too.
	 */
	bool interrupted;
};

enum run_voice {
	RUN_HINT,
	RUN_ASKED, /* Output that an option asks for. */
	RUN_WARNING,
};

struct run_request {
	const struct policy *policy;
	bool set_up_only; /* Build the sandbox, run nothing in it, and call no one back. */

	const void *listener; /* Passed to the two functions below. */
	void (*announce)(const void *listener, const struct plan *plan); /* Before it is run. */
	void (*notify)(const void *listener, enum run_voice voice, const char *text);
};

static inline void run_say(const struct run_request *request, enum run_voice voice,
			   const char *text)
{
	if (!request->set_up_only)
		request->notify(request->listener, voice, text);
}

/*
 * Puts the process in a known state, whatever its parent closed or ignored, and cleans up after
 * launchers that were killed. Call this before opening anything.
 */
int run_adopt_process(struct error *err);

/*
 * Probes, plans, runs and cleans up. Fails if the command did not start. It leaves signals blocked,
 * and descriptors 0, 1 and those kept given away: the process should exit soon after.
 */
int run_policy(const struct run_request *request, struct run_outcome *outcome, struct error *err);

/* The plan that run_policy() would carry out now. Changes nothing. */
int run_foresee(const struct policy *policy, struct facts *facts, struct plan *plan,
		struct error *err);
