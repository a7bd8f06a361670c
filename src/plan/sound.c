/* --pulse. */
#include <errno.h>

#include "plan/planner.h"

#define COOKIE_INSIDE "/run/fortify/pulse-cookie"

/* A copy works under every UID, and the host's file stays out of reach. */
static void copy_cookie(struct planner *planner, const char *origin)
{
	const struct pulse_facts *pulse = &planner->facts->pulse;

	if (!pulse->cookie)
		return;
	planner_rely_on(planner, &pulse->cookie_file, origin);
	planner_mount(planner, (struct mount_op){.kind = MOUNT_FILE,
						 .rank = RANK_DEFAULT,
						 .target = COOKIE_INSIDE,
						 .source = pulse->cookie,
						 .size = pulse->cookie_size,
						 .mode = 0600,
						 .read_only = true,
						 .origin = origin});
	planner_variable(planner, "PULSE_COOKIE", COOKIE_INSIDE, origin);
}

int plan_pulse(struct planner *planner)
{
	const struct pulse_facts *pulse = &planner->facts->pulse;
	const char *origin = planner_origin(planner, OPTION_PULSE);
	const char *server = pulse->remote_server;

	if (!origin)
		return 0;
	if (pulse->socket.path) {
		const char *inside = NULL;

		if (planner_share_socket(planner, &pulse->socket, "pulse/native", origin, &inside) <
		    0)
			return error_remedy(
				planner->err,
				"start PulseAudio or pipewire-pulse, or set PULSE_SERVER to its socket");
		server = arena_format(planner->arena, "unix:%s", inside);
	} else if (!planner->plan->host_network) {
		error_set(planner->err, ENETUNREACH,
			  "%s: the server %s is reached over a network, and the sandbox has none",
			  origin, server);
		return error_remedy(planner->err,
				    "add --net, or set PULSE_SERVER to a local socket");
	}
	planner_variable(planner, "PULSE_SERVER", server, origin);
	copy_cookie(planner, origin);
	return 0;
}
