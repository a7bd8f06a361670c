/* Tells the user, and the reader of --status-fd, what a running sandbox has refused. */
#pragma once

#include "run/events.h"

struct report {
	const struct run_request *request;
	struct events events;
	struct refusal_channel seen;
};

/*
 * Takes a MESSAGE_REFUSAL, MESSAGE_PATH or MESSAGE_DENIED, from a sender that need not be trusted.
 * Returns false for any other.
 */
bool report_message(struct report *report, const struct plan *plan, const struct message *message);

/* Whether it is the sandbox that keeps a command from PATH. If so, fills REFUSAL in. In blame.c. */
bool report_blame_path(const struct plan *plan, const char *path, enum path_intent intent,
		       struct refusal *refusal);
