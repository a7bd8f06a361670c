/* The Wayland filter, for compositors that have no security contexts. */
#pragma once

#include "base/error.h"

enum {
	WAYLAND_MOST_CONNECTIONS = 128,
	WAYLAND_FILTER_READY = 1, /* Its one message to the launcher. */
};

/* Confines this process, and serves the clients of LISTENER. Returns only when it fails. */
int wayland_filter_serve(int listener, int dialer, int launcher, struct error *err);
