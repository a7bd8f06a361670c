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

	int socket;  /* -1 while there is no keeper. */
	int notices; /* -1, or its inotify. For late_close(), once the keeper is gone. */
	struct pollfd keeper, maker; /* What the loop has seen of those two processes. */
	int64_t starts_at;	     /* 0 unless one is due. */
	int64_t deadline;	     /* For the work that it has begun; or 0. */
};

/* Call this once the command runs, and whenever the plan has changed. */
void cover_watch_start(struct cover_watch *watch);
void cover_watch_stop(struct cover_watch *watch);

/* The loop fails if the sandbox must end. */
void cover_watch_prepare(struct cover_watch *watch, struct loop *loop);
