/*
 * When the host replaces something that a mount lies on, the kernel takes the mount away. The
 * keeper lays it again; this is the launcher's side of that. If the keeper cannot, or takes too
 * long, the sandbox must end.
 */
#pragma once

#include "run/covers/placeholders.h"
#include "run/report.h"
#include "run/spawn.h"

/* The first four are set by its owner, and SOCKET to -1. */
struct cover_watch {
	const struct plan *plan;
	struct sandbox *sandbox;
	struct report *report;
	struct placeholders placeholders;

	int socket;	   /* -1 while there is no keeper. */
	int64_t starts_at; /* 0 unless one is due. */
	int64_t deadline;  /* For the work that it has begun; or 0. */
};

enum {
	COVER_WATCH_POLL_COUNT = 2
};

/* Call this once the command runs, and whenever the plan has changed. */
void cover_watch_start(struct cover_watch *watch);
void cover_watch_stop(struct cover_watch *watch);

/* Fills in POLLED, and returns TIMEOUT or a shorter one. */
int cover_watch_prepare(const struct cover_watch *watch,
			struct pollfd polled[COVER_WATCH_POLL_COUNT], int timeout);
/* Fails if the sandbox must end. */
int cover_watch_attend(struct cover_watch *watch,
		       const struct pollfd polled[COVER_WATCH_POLL_COUNT], struct error *err);
