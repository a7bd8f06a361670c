/* Others' programs that serve a sandbox, each from a sandbox of its own. They die with the
 * launcher. */
#pragma once

#include <poll.h>

#include "feature/desktop/bus/log.h"
#include "run/spawn.h"

struct sidecar {
	const char *name; /* NULL until it is started. */
	struct sandbox sandbox;
	int ready;	      /* It may exit when this is closed. */
	int wayland_lifeline; /* If it has a security context. */
	int spare_view;	      /* Of its sockets, for the sidecar that is its client. */
	bool is_ready;

	int output;
	char line[1024];
	size_t line_length;
	char last_words[2048]; /* Of a quiet one. */
};

struct sidecars {
	const struct plan *plan;
	struct report *report;
	struct sidecar each[SIDECAR_COUNT];
	struct bus_log bus_log;
	pid_t secret_watch; /* 0 if there is none. */
};

enum {
	SIDECARS_POLL_COUNT = 2 * SIDECAR_COUNT
};

/*
 * Starts those of the plan. Returns as soon as there are mounts of the directories in which their
 * sockets will appear, so that the application's sandbox can be built meanwhile. sidecars_stop()
 * must follow in any case.
 */
int sidecars_start(struct sidecars *sidecars, struct mount_imports *imports, struct error *err);
int sidecars_await_ready(struct sidecars *sidecars, struct error *err);

/* Passes on what they say, and reports their deaths. */
void sidecars_watch(const struct sidecars *sidecars, struct pollfd polled[SIDECARS_POLL_COUNT]);
void sidecars_attend(struct sidecars *sidecars, const struct pollfd polled[SIDECARS_POLL_COUNT]);
void sidecars_stop(struct sidecars *sidecars);
