/* The frame on an X11 desktop: a window of ours, in which Xephyr makes its own. */
#pragma once

#include "proxy/x11/frame.h"
#include "proxy/x11/selection.h"

struct x11_frame {
	/* Its starter fills in the bridge, and the next three. */
	struct frame frame;
	int desktop;
	int screen;
	xcb_auth_info_t proof;

	struct x11_client client;
	struct selection selection;
	xcb_window_t child; /* Xephyr's. */
};

helper_step x11_frame_enter, x11_frame_serve;
