/* The bridge; see link.h. It tells the frame of the private server's windows and clipboard. */
#pragma once

#include "helper/helper.h"
#include "proxy/x11/selection.h"

struct bridge {
	int server, frame; /* The sockets, which its starter fills in. */

	struct x11_client client;
	struct selection selection;
	struct clip held;
	xcb_window_t main;	/* The one for which the frame stands; or 0. */
	xcb_window_t unmanaged; /* One that goes around the window manager; or 0. */
	bool is_alone;		/* There is just one ordinary window. */
	bool was_small;		/* And at our last look it was not maximised. */
	bool is_shown;
	int64_t hide_at;
};

/* A helper's steps. The first must come before the command can reach the server. */
helper_step bridge_enter, bridge_serve;
