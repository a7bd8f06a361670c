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
	bool is_fallback; /* The mode is that, and there is no --x11 beside it. */
	bool is_spare; /* And the sandbox has Wayland, so the server starts at its first client. */
	struct host_path compositor; /* Its socket. */
	struct host_path server;     /* Xwayland, or else Xephyr. */
	struct host_path window_manager;
};

struct x11_plan {
	const struct private_x11_facts *facts;
	const struct host_path *font_cache;
	const char *host_socket; /* The caller's own display, which no share may show; or NULL. */
	bool is_awaited;	 /* The command starts only once the server has. */
	/*
	 * The helper that starts the server fills this in: for Xephyr, the frame's window; for
	 * Xwayland, a socket to the frame.
	 */
	int frame;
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

/* Starts the helper that has the private server serve LISTENER. It sends log messages on *SOCKET.
 */
pid_t private_x11_start(struct launcher *launcher, int listener, int *socket, struct error *err);
