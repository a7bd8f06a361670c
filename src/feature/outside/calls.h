/* The launcher's part in --run-outside and --open-url: a runner for each call, and what they say.
 */
#pragma once

#include <poll.h>

#include "feature/outside/redirects.h"
#include "feature/outside/runner.h"

enum {
	OUTSIDE_MOST_CALLS = 64, /* At once; further ones wait. */
	OUTSIDE_MOST_URLS = 5,	 /* In a minute. */
};

struct outside {
	const struct plan *plan;
	struct report *report;
	int poller; /* An epoll of the sockets below; -1 if the sandbox has neither option. */
	struct redirects redirects;
	int listener;
	struct helpers runners;
	int calls[OUTSIDE_MOST_CALLS]; /* A socket to each. */
	size_t call_count;
	int64_t opened_at[OUTSIDE_MOST_URLS]; /* The oldest comes first; 0 for none. */
};

/* Takes LISTENER, the socket inside, over. */
int outside_start(struct outside *outside, int listener, struct error *err);

/* Returns the timeout. */
int outside_watch(const struct outside *outside, struct pollfd *polled, int timeout);
void outside_attend(struct outside *outside, const struct pollfd *polled);

/* Ends the programs that still run outside. */
void outside_stop(struct outside *outside);
