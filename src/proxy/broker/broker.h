/*
 * The broker gives a sandbox without namespaces a loopback, terminals and a /dev/shm of its own,
 * by answering the calls of seccomp/traps.c. It is also the monitor there. What it hands out is
 * safe whatever the command's memory held, and a call that it lets pass still meets Landlock.
 */
#pragma once

#include "base/loopback.h"
#include "proxy/guard/guard.h"

struct broker_order {
	const struct spec *spec;
	unsigned int monitored; /* As in a struct guard_plan. */
	struct loopback_key key;
	const char *shared_memory; /* The directory that stands for /dev/shm, or NULL. */
	pid_t supervisor;
	int link; /* The socket to that. */
};

/* The steps of a helper, for such an order. It says to the launcher what the guard would. */
int broker_enter(void *argument, int launcher, struct error *err);
int broker_serve(void *argument, int launcher, struct error *err);
