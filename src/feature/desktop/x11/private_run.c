/*
 * The helper that starts a private X server, with all that proxy/x11/link.h shows around it, and
 * ends them. The launcher could not wait for them while the command runs. The command's clients
 * wait at the listener, until the last step here starts the relay.
 */
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/socket.h"
#include "feature/desktop/x11/x11.h"
#include "feature/list.h"
#include "ops/xauth.h"
#include "proxy/dialer.h"
#include "proxy/x11/bridge.h"
#include "proxy/x11/link.h"
#include "proxy/x11/wayland_frame.h"
#include "proxy/x11/x11_frame.h"
#include "run/launcher.h"

enum {
	FIRST_X11_PORT = 6000
};

struct display {
	struct launcher *launcher;
	int listener;
	struct arena arena;
	struct sidecars sidecars;
	struct helpers helpers;
	int frame; /* The socket on which that helper says why it has failed. */
};

static int connect_to_port(int port)
{
	const struct sockaddr_in address = {.sin_family = AF_INET,
					    .sin_port = htons((uint16_t)port),
					    .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
	AUTO_CLOSE int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (connect(connection, &address, sizeof(address)) < 0 ||
	    setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) < 0)
		return -1;
	return fd_take(&connection);
}

static int start_x11_frame(struct display *display, int bridge, int *window, struct error *err)
{
	const struct x11_facts *host = x11_facts(&display->launcher->launch->facts);
	AUTO_CLOSE int desktop = host->over_tcp ? connect_to_port(FIRST_X11_PORT + host->number)
						: socket_connect(host->socket.path, SOCK_STREAM);
	size_t size = 0;

	if (desktop < 0)
		return error_errno(err, "cannot connect to DISPLAY=%s", host->display);

	const char *cookie = xauth_find_cookie(&display->arena, host->number, &size);
	struct x11_frame frame = {.frame.bridge = bridge,
				  .desktop = desktop,
				  .screen = *host->screen ? (int)strtol(host->screen + 1, NULL, 10)
							  : 0,
				  .proof = {.name = (char *)XAUTH_SCHEME,
					    .namelen = strlen(XAUTH_SCHEME),
					    .data = (char *)cookie,
					    .datalen = (int)size}};

	TRY(helper_start(&(struct helper_job){.role = ROLE_FRAME,
					      .enter = x11_frame_enter,
					      .serve = x11_frame_serve,
					      .argument = &frame,
					      .kept = (int[]){bridge, desktop},
					      .kept_count = 2,
					      .group = &display->helpers},
			 &display->frame, err));
	return message_expect_value(display->frame, LINK_READY, window, err);
}

/* It keeps descriptor 0, so that no pipe of its own gets that number. */
static int start_wayland_frame(struct display *display, int bridge, int *xwayland,
			       struct error *err)
{
	const char *path = x11_plan(display->launcher->plan)->facts->compositor.path;
	struct wayland_frame *frame = arena_alloc(&display->arena, sizeof(*frame));
	AUTO_CLOSE int compositor = socket_connect(path, SOCK_STREAM);
	int ends[2];

	if (compositor < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno(err, "cannot connect to %s", path);

	AUTO_CLOSE int client = ends[0];

	*xwayland = ends[1];
	frame->frame.bridge = bridge;
	frame->connection.ends[WAYLAND_CLIENT].socket = client;
	frame->connection.ends[WAYLAND_COMPOSITOR].socket = compositor;
	TRY(helper_start(
		&(struct helper_job){.role = ROLE_FRAME,
				     .serve = wayland_frame_serve,
				     .argument = frame,
				     .kept = (int[]){STDIN_FILENO, bridge, client, compositor},
				     .kept_count = 4,
				     .group = &display->helpers},
		&display->frame, err));
	return message_expect(display->frame, LINK_READY, NULL, err);
}

static int start_bridge(struct display *display, int server_file, int frame, struct error *err)
{
	AUTO_CLOSE int server = socket_connect(fd_link(server_file).path, SOCK_STREAM);
	AUTO_CLOSE int socket = -1;

	if (server < 0)
		return error_errno(err, "cannot connect to the private X server");
	TRY(helper_start(
		&(struct helper_job){.role = ROLE_X11_BRIDGE,
				     .enter = bridge_enter,
				     .serve = bridge_serve,
				     .argument = &(struct bridge){.server = server, .frame = frame},
				     .kept = (int[]){server, frame},
				     .kept_count = 2,
				     .group = &display->helpers},
		&socket, err));
	return message_expect(socket, LINK_READY, NULL, err);
}

/* The server's socket is looked up once, before the server has read anything of the command's. */
static int start_server(struct display *display, int *server_file, struct error *err)
{
	struct x11_plan *x11 = x11_plan_to_fill(display->launcher->plan);
	struct mount_imports imports = {0};

	TRY(sidecars_start(&display->sidecars, &imports, err));
	if (x11->facts->uses_wayland)
		fd_close(&x11->frame);

	AUTO_CLOSE int sockets = imports.fds[SIDECAR_X_SERVER];

	TRY(sidecars_await_ready(&display->sidecars, err));
	*server_file = openat(sockets, arena_format(&display->arena, "X%d", x11->facts->number),
			      O_PATH | O_NOFOLLOW | O_CLOEXEC);
	return *server_file < 0 ? error_errno(err, "the private X server has no socket") : 0;
}

static int start_all(struct display *display, struct error *err)
{
	struct x11_plan *x11 = x11_plan_to_fill(display->launcher->plan);
	AUTO_CLOSE int frames_end = -1;
	AUTO_CLOSE int bridges_end = -1;
	AUTO_CLOSE int server_file = -1;
	AUTO_CLOSE int relay = -1;

	TRY(fd_fill_standard(0, err));
	/* The ID maps of a sidecar's init could not be written otherwise. */
	if (prctl(PR_SET_DUMPABLE, 1) < 0 || socket_pair(&frames_end, &bridges_end) < 0)
		return error_errno(err, "cannot start the private X server");
	TRY((x11->facts->uses_wayland ? start_wayland_frame : start_x11_frame)(display, frames_end,
									       &x11->frame, err));
	TRY(start_server(display, &server_file, err));
	TRY(start_bridge(display, server_file, bridges_end, err));
	TRY(dialer_start_with_filter(
		(struct service_filter){.server_file = server_file, .listener = display->listener},
		ROLE_X11_RELAY, wayland_filter_pass_all, &display->helpers, &relay, err));
	return message_expect(relay, WAYLAND_FILTER_READY, NULL, err);
}

static int hear_launcher(void *display, struct error *err)
{
	return LOOP_END;
}

/* It ends without a word when one of the servers has, which the private one's sidecar reports. */
static int hear_frame(void *self, struct error *err)
{
	struct display *display = self;
	struct message message;

	message_receive(display->frame, (const struct message_rule[]){{0}}, PHASE_ONLY, &message,
			err);
	fd_close(&display->frame);
	return err->code == EPIPE ? 0 : -err->code;
}

static void watch(struct loop *loop, void *self)
{
	struct display *display = self;

	loop_watch(loop, display->sidecars.starter, POLLIN, hear_launcher, display);
	loop_watch(loop, display->frame, POLLIN, hear_frame, display);
	sidecars_watch(&display->sidecars, loop);
}

static int serve(void *self, int launcher, struct error *err)
{
	struct display *display = self;

	display->sidecars = (struct sidecars){.launcher = display->launcher,
					      .plan = display->launcher->plan,
					      .report = display->launcher->report,
					      .starter = launcher};

	int result = start_all(display, err);

	if (result == 0) {
		fd_close(&display->listener);
		message_send(launcher, LOG_RECORD, 0);
		result = loop_run(watch, display, err);
	}
	sidecars_stop(&display->sidecars);
	helpers_end(&display->helpers);
	return result;
}

pid_t private_x11_start(struct launcher *launcher, int listener, int *socket, struct error *err)
{
	struct display display = {.launcher = launcher, .listener = listener};

	return helper_start(&(struct helper_job){.role = ROLE_DISPLAY,
						 .serve = serve,
						 .argument = &display,
						 .kept = &listener,
						 .kept_count = 1},
			    socket, err);
}
