/* The Wayland filter, for compositors that have no security contexts. */
#pragma once

#include "base/error.h"
#include "proxy/wayland/session.h"

enum {
	WAYLAND_MOST_CONNECTIONS = 128,
	WAYLAND_MOST_FDS = 256,
	WAYLAND_FILTER_READY = 1, /* Its one message to the launcher. */
};

/* The receiver queues descriptors, so they need only come in order, and no later than their bytes.
 */
struct wayland_end {
	int socket;
	size_t fd_count;
	int fds[WAYLAND_MOST_FDS]; /* Those that it has sent. */
};

struct wayland_connection {
	struct wayland_end ends[WAYLAND_SIDE_COUNT];
	struct wayland_session session;
};

/* Adds to SIDE's stream what has come, without waiting. False if the connection must end. */
bool wayland_receive(struct wayland_connection *connection, enum wayland_side side);
/* The oldest descriptor that SIDE has sent, or -1. */
int wayland_take_fd(struct wayland_connection *connection, enum wayland_side side);

/* A helper's step, for a struct service_filter. Returns only when it fails. */
int wayland_filter_serve(void *service_filter, int launcher, struct error *err);
/* The same, but it looks at nothing. That serves X11 too, whose descriptors travel alike. */
int wayland_filter_pass_all(void *service_filter, int launcher, struct error *err);
