/* The Wayland filter, for compositors that have no security contexts. */
#pragma once

#include "base/error.h"

enum {
	WAYLAND_MOST_CONNECTIONS = 128,
	WAYLAND_FILTER_READY = 1, /* Its one message to the launcher. */
};

/* A helper's step, for a struct service_filter. Returns only when it fails. */
int wayland_filter_serve(void *service_filter, int launcher, struct error *err);
