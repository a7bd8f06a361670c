/*
 * Lines on their way to a reader that may stall. O_NONBLOCK would also be the caller's, and means
 * nothing for a file, so a process of ours does the writing. It is started by the first line.
 */
#pragma once

#include <poll.h>
#include <stdbool.h>
#include <sys/types.h>

#include "base/queue.h"
#include "run/loop.h"

struct outlet {
	int fd; /* The one that WRITE writes to. */
	/* Returns -1, with errno set, if the reader has gone. */
	int (*write)(const struct outlet *outlet, char tag, const char *line);
	const void *context;

	struct queue lines;
	pid_t writer; /* 0 while there is none. */
	int socket;
	bool is_confined;  /* The writer has said so. */
	struct queue sent; /* What it has been given before that. */
	int64_t retry_at;  /* When another may be started, after a failure. */
	bool is_broken;
	int error; /* Once it is drained: why its writer has given up, or 0. */
};

/* These never wait. */
void outlet_add(struct outlet *outlet, char tag, const char *line);
void outlet_watch(struct outlet *outlet, struct loop *loop);

/*
 * Waits until all has been written; more may be added afterwards. It gives up on a reader that has
 * taken nothing for a second, if it IS_HURRIED or a signal asks this process to end.
 */
void outlet_drain(struct outlet *outlet, bool is_hurried);
