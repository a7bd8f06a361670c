/* --pulse, --pulse-mode and --pipewire. */
#include <errno.h>

#include "feature/desktop/sound/sound.h"

#define COOKIE_INSIDE "/run/fortify/pulse-cookie"
#define SERVER_DIRECTORY "/run/fortify/pulse"
#define ALSA_SETTINGS "/run/fortify/alsa.conf"
#define ALSA_DEFAULTS "/run/fortify/alsa-defaults.conf"

/* The option by which the server is filtered, or NULL if it is whole or was not asked for. */
static const char *find_limit(struct planner *planner)
{
	const struct setting *asked = policy_service(planner->policy, OPTION_PULSE);
	const struct setting *mode = policy_get(planner->policy, OPTION_PULSE_MODE);

	if (!asked || policy_pulse_mode(planner->policy) == PULSE_MODE_FULL)
		return NULL;
	return policy_describe(planner->arena, mode ? mode : asked);
}

static void give_cookie(struct planner *planner, const char *cookie, size_t size,
			const char *origin)
{
	planner_secret(planner, COOKIE_INSIDE, cookie, size, origin);
	planner_variable(planner, "PULSE_COOKIE", COOKIE_INSIDE, origin);
}

static void serve_through_filter(struct planner *planner, const char *origin, const char *inside)
{
	/* Without a cookie, libpulse tries to store one in the home. */
	static const char blank_cookie[256];
	const struct pulse_facts *pulse = pulse_facts(planner->facts);

	*sound_plan_to_fill(planner->plan) = (struct sound_plan){
		.server = pulse->socket.path,
		.records = policy_pulse_mode(planner->policy) == PULSE_MODE_RECORD,
		.cookie = pulse->cookie,
		.cookie_size = pulse->cookie_size,
		.origin = origin};
	planner_rely_on(planner, &pulse->socket, origin);
	planner_mount(planner, (struct mount_op){.kind = MOUNT_LISTENER,
						 .rank = RANK_ASKED,
						 .target = inside,
						 .origin = origin,
						 .listener.server = LISTENER_SOUND_FILTER});
	give_cookie(planner, blank_cookie, sizeof(blank_cookie), origin);
}

/*
 * A server that restarts makes its socket anew, which only a share of its directory shows. That
 * gives no more than the socket does, if the directory is the server's own.
 */
static void share_server(struct planner *planner, const char *inside, const char *origin)
{
	const struct pulse_facts *pulse = pulse_facts(planner->facts);

	if (!pulse->has_own_directory || planner_has_other_uid(planner)) {
		planner_share_socket(planner, &pulse->socket, inside, origin);
		return;
	}
	planner_rely_on(planner, &pulse->socket, origin);
	planner_mount(planner, (struct mount_op){.kind = MOUNT_BIND,
						 .rank = RANK_DEFAULT,
						 .target = SERVER_DIRECTORY,
						 .origin = origin,
						 .read_only = true,
						 .is_directory = true,
						 .allows_sockets = true,
						 .bind.source = path_parent(planner->arena,
									    pulse->socket.path)});
	planner_link(planner, inside, SERVER_DIRECTORY "/native", origin);
}

static int check_remote_server(struct planner *planner, const char *limit, const char *origin)
{
	const char *server = pulse_facts(planner->facts)->remote_server;

	if (limit) {
		error_set(
			planner->err, ENOTSUP,
			"%s: the server %s is reached over a network, where it cannot be filtered",
			limit, server);
		error_remedy(planner->err,
			     "set PULSE_SERVER to a local socket, or use --net --pulse-mode full");
	} else if (!planner->plan->spec.host_network) {
		error_set(planner->err, ENETUNREACH,
			  "%s: the server %s is reached over a network, and the sandbox has none",
			  origin, server);
		error_remedy(planner->err, "add --net, or set PULSE_SERVER to a local socket");
	} else {
		return 0;
	}
	return error_classify(planner->err, ERROR_ABSENT);
}

/*
 * Whatever the system makes ALSA's default, only the pulse plug-in leads anywhere here. The system
 * says that from a hook, which runs after every file has been read, so this takes a later hook.
 */
static void lead_alsa_to_pulse(struct planner *planner, const char *origin)
{
	planner_file(planner, ALSA_DEFAULTS,
		     "pcm.!default { type pulse hint.description \"PulseAudio\" }\n"
		     "ctl.!default { type pulse }\n",
		     origin);
	planner_file(planner, ALSA_SETTINGS,
		     "<confdir:alsa.conf>\n"
		     "@hooks [ { func load files [ \"" ALSA_DEFAULTS
		     "\" \"~/.asoundrc\" ] errors false } ]\n",
		     origin);
	planner_variable(planner, "ALSA_CONFIG_PATH", ALSA_SETTINGS, origin);
}

int plan_pulse(struct planner *planner, const char *origin)
{
	const struct pulse_facts *pulse = pulse_facts(planner->facts);
	const char *limit = find_limit(planner);
	const char *server = pulse->remote_server;

	if (pulse->socket.path) {
		const char *inside = planner_runtime_path(planner, "pulse/native");

		TRY(planner_need_server(
			planner, &pulse->socket, origin,
			"start PulseAudio or pipewire-pulse, or set PULSE_SERVER to its socket"));
		if (limit)
			serve_through_filter(planner, limit, inside);
		else
			share_server(planner, inside, origin);
		server = arena_format(planner->arena, "unix:%s", inside);
	} else {
		TRY(check_remote_server(planner, limit, origin));
	}
	planner_variable(planner, "PULSE_SERVER", server, origin);
	/* With PipeWire's own socket, its plug-in works too. */
	if (limit || !policy_service(planner->policy, OPTION_PIPEWIRE))
		lead_alsa_to_pulse(planner, origin);
	if (pulse->cookie)
		planner_rely_on(planner, &pulse->cookie_file, origin);
	/* A copy works under every UID, and the host's file stays out of reach. */
	if (pulse->cookie && !limit)
		give_cookie(planner, pulse->cookie, pulse->cookie_size, origin);
	return 0;
}

int plan_pipewire(struct planner *planner, const char *origin)
{
	const struct host_path *socket = &pipewire_facts(planner->facts)->socket;
	const char *limit = find_limit(planner);

	/* As with a server that is absent, --try goes on without it. */
	if (limit) {
		error_set(planner->err, EINVAL, "%s: PipeWire's own socket would go around %s",
			  origin, limit);
		error_remedy(planner->err, "add --pulse-mode full, or --no-pipewire");
		return error_classify(planner->err, ERROR_ABSENT);
	}
	TRY(planner_need_server(planner, socket, origin,
				"start PipeWire, or set PIPEWIRE_REMOTE to its socket"));
	planner_share_socket(planner, socket, planner_runtime_path(planner, "pipewire-0"), origin);
	desktop_mark_as_flatpak(planner, origin);
	return 0;
}
