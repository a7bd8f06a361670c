/* --x11: an X server of the sandbox's own, or the caller's. */
#pragma once

#include "feature/desktop/desktop.h"

#define X11_SOCKETS "/tmp/.X11-unix"

struct x11_facts {
	const char *display; /* NULL if DISPLAY is not set. */
	bool is_understood;
	bool over_tcp; /* On loopback, as ssh forwards it. */
	int number;
	int inside_number;
	const char *screen; /* "" or ".1" */
	struct host_path socket;
	const char *authority;
	const char *cookie;
	size_t cookie_size;
};

struct private_x11_facts {
	int number; /* Of the display. */
	bool uses_wayland;
	bool is_needless;	     /* Under "fallback", Wayland serves the sandbox. */
	struct host_path compositor; /* Its socket. */
	struct host_path server;     /* Xwayland, or else Xephyr. */
	struct host_path window_manager;
	struct host_path xprop, xrandr; /* For Xephyr. */
	bool takes_size, draws_frame;	/* Of Xwayland: -geometry, and -decorate. */
};

struct x11_plan {
	const struct private_x11_facts *facts;
	const char *title;
	const struct host_path *font_cache;
	const char *host_socket; /* The caller's own display, which no share may show; or NULL. */
};

DECLARE_PART(facts, x11_facts);
DECLARE_PART(facts, private_x11_facts);
DECLARE_PART(plan, x11_plan);

void probe_x11(const struct policy *policy, struct facts *facts);
void probe_private_x11(const struct policy *policy, struct facts *facts);
/* A number that no X server of the host has. */
int probe_unused_display(struct facts *facts);

int plan_x11(struct planner *planner, const char *origin);
int plan_private_x11(struct planner *planner, const char *origin);
/* Fails with ERROR_ABSENT unless the sandbox can be given the caller's DISPLAY. */
int planner_need_display(struct planner *planner, const char *origin);
void planner_copy_x11_cookie(struct planner *planner, const char *origin);
