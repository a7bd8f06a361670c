/* Finds the sound servers' sockets, and PulseAudio's cookie, as their libraries would. */
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "feature/desktop/sound/sound.h"
#include "probe/resolve.h"

enum {
	LARGEST_COOKIE = 4096 /* A real one has 256 bytes. */
};

/* The first socket that answers wins; failing that, the first one tried is the one to report. */
static void consider_socket(struct facts *facts, const char *path)
{
	struct host_path *chosen = &pulse_facts_to_fill(facts)->socket;

	if (chosen->path && !chosen->error)
		return;

	struct host_path found = probe_socket(facts, path);

	if (!chosen->path || !found.error)
		*chosen = found;
}

/* PULSE_SERVER lists entries such as "{MACHINE-ID}unix:/path", "/path" and "tcp:host:port". */
static void consider_servers(struct facts *facts, const char *servers)
{
	struct pulse_facts *pulse = pulse_facts_to_fill(facts);
	text_list entries = text_split(&facts->arena, servers, " \t\n");

	LIST_EACH(entry, entries) {
		const char *brace = **entry == '{' ? strchr(*entry, '}') : NULL;
		const char *address = brace ? brace + 1 : *entry;
		const char *path = address[0] == '/' ? address : text_after(address, "unix:");

		if (path)
			consider_socket(facts, path);
		else if (!pulse->remote_server)
			pulse->remote_server = address;
	}
	if (pulse->remote_server && pulse->socket.error)
		pulse->socket = (struct host_path){0};
}

static void consider_cookie(struct facts *facts, const char *directory, const char *name)
{
	struct pulse_facts *pulse = pulse_facts_to_fill(facts);

	if (pulse->cookie || !directory)
		return;
	pulse->cookie_file = resolve_typed(facts, path_join(&facts->arena, directory, name));
	pulse->cookie = resolve_read(&facts->arena, &pulse->cookie_file, LARGEST_COOKIE,
				     &pulse->cookie_size);
}

void probe_pulse(struct facts *facts)
{
	const char *runtime = facts_nonempty_variable(facts, "PULSE_RUNTIME_PATH");

	consider_servers(facts, facts_variable(facts, "PULSE_SERVER"));
	if (!pulse_facts_to_fill(facts)->socket.path &&
	    !pulse_facts_to_fill(facts)->remote_server) {
		consider_socket(facts, runtime ? path_join(&facts->arena, runtime, "native")
					       : probe_runtime_path(facts, "pulse/native"));
		consider_socket(facts, "/run/pulse/native");
	}
	pulse_facts_to_fill(facts)->has_own_directory = text_equal(
		pulse_facts(facts)->socket.path,
		path_join(&facts->arena, resolve_typed(facts, probe_runtime_path(facts, "")).path,
			  "pulse/native"));
	consider_cookie(facts, facts_nonempty_variable(facts, "PULSE_COOKIE"), "");
	consider_cookie(facts, facts_nonempty_variable(facts, "XDG_CONFIG_HOME"), "pulse/cookie");
	consider_cookie(facts, facts->caller.home, ".config/pulse/cookie");
	consider_cookie(facts, facts->caller.home, ".pulse-cookie");
}

void probe_pipewire(struct facts *facts)
{
	const char *directory = facts_nonempty_variable(facts, "PIPEWIRE_RUNTIME_DIR");
	const char *remote = facts_nonempty_variable(facts, "PIPEWIRE_REMOTE");

	if (!remote)
		remote = "pipewire-0";
	if (remote[0] != '/')
		remote = directory ? path_join(&facts->arena, directory, remote)
				   : probe_runtime_path(facts, remote);
	pipewire_facts_to_fill(facts)->socket = probe_socket(facts, remote);
	pipewire_facts_to_fill(facts)->manager =
		probe_socket(facts, arena_format(&facts->arena, "%s-manager", remote));
}
