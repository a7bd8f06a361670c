/* The JSON Lines of --status-fd. A reader that stalls or leaves holds nothing up. */
#pragma once

#include <poll.h>

#include "base/refusal.h"
#include "run/run.h"

struct events {
	int fd; /* -1 if there is no reader, or no longer. */
	struct arena arena;
	text_list lines;
	bool has_begun; /* What is refused before the start waits for it. */
	size_t done;	/* How many have been written. */
};

/* Fails if the policy names a descriptor that cannot be written to. */
int events_open(struct events *events, const struct policy *policy, struct error *err);
/* Waits for a stalled reader, though no more than a second at a time. */
void events_close(struct events *events);

void events_started(struct events *events, const char *id);
void events_denied(struct events *events, const struct refusal *refusal);
void events_exited(struct events *events, const struct run_outcome *outcome);
void events_failed(struct events *events, const struct error *failure, int status);

/* What to poll for, and what to call when it comes. */
struct pollfd events_watch(const struct events *events);
void events_flush(struct events *events);
