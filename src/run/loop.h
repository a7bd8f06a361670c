/*
 * The event loop. Before each turn, everyone says anew what they wait for, so a descriptor that has
 * been closed is never left in it. After the wait, the handlers run in the order of those calls.
 */
#pragma once

#include <poll.h>
#include <stdint.h>

#include "base/error.h"

struct loop;

enum {
	LOOP_END = 1
};

/* Returns 0 to go on. LOOP_END or a failure ends the loop at once. */
typedef int loop_handler(void *self, struct error *err);

/* Takes turns until a handler ends that. Each begins with a call of PREPARE. */
int loop_run(void (*prepare)(struct loop *loop, void *self), void *self, struct error *err);

/* The rest are for PREPARE. A HANDLER may be NULL, to do no more than end the wait. */

/* For when FD has one of EVENTS, or has hung up. A negative one is passed over. */
void loop_watch(struct loop *loop, int fd, short events, loop_handler *handler, void *self);
/* The same without a handler: POLLED gets its revents before any handler runs. */
void loop_poll(struct loop *loop, struct pollfd *polled);
/* For when clock_milliseconds() has reached DEADLINE. One of 0 is passed over. */
void loop_at(struct loop *loop, int64_t deadline, loop_handler *handler, void *self);
/* For whatever has ended the wait. */
void loop_always(struct loop *loop, loop_handler *handler, void *self);
