/* Finds the compositor as libwayland would, and asks what it offers. */
#include <errno.h>
#include <sys/socket.h>
#include <sys/time.h>

#include "base/socket.h"
#include "base/text.h"
#include "feature/desktop/wayland/wayland.h"
#include "proxy/wayland/globals.h"
#include "proxy/wayland/wire.h"

int probe_compositor(struct wayland_facts *facts, struct error *err)
{
	const struct timeval patience = {.tv_sec = WAYLAND_PATIENCE_SECONDS};
	struct wayland_batch batch = {0};
	struct wayland_event event = {0};

	setsockopt(facts->connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	wayland_put_request(&batch, DISPLAY, DISPLAY_GET_REGISTRY);
	wayland_put_word(&batch, REGISTRY);
	TRY(wayland_send_and_sync(facts->connection, &batch, SURVEY_DONE, NULL, 0, err));
	while (event.object != SURVEY_DONE) {
		const char *interface = (char *)&event.words[2];

		TRY(wayland_read_event(facts->connection, &event, err));
		if (event.object != REGISTRY || event.opcode != REGISTRY_GLOBAL)
			continue;
		if (text_equal(interface, MANAGER_INTERFACE))
			facts->security_manager = event.words[0];
		facts->offers_more |= !wayland_is_ordinary(interface);
	}
	return 0;
}

struct host_path probe_wayland_socket(struct facts *facts)
{
	const char *display = facts_nonempty_variable(facts, "WAYLAND_DISPLAY");

	if (!display)
		display = "wayland-0";
	return probe_socket(facts,
			    display[0] == '/' ? display : probe_runtime_path(facts, display));
}

int probe_wayland(const struct policy *policy, struct facts *facts, struct error *err)
{
	const struct setting *mode = policy_get(policy, OPTION_WAYLAND_MODE);
	struct wayland_facts *wayland = wayland_facts_to_fill(facts);

	if (!policy_service(policy, OPTION_WAYLAND))
		return 0;
	wayland->socket = probe_wayland_socket(facts);
	if (wayland->socket.error ||
	    (mode && (mode->number == WAYLAND_DIRECT || mode->number == WAYLAND_FILTERED)))
		return 0;
	wayland->connection = socket_connect(wayland->socket.path, SOCK_STREAM);
	if (wayland->connection < 0) {
		wayland->socket.error = errno;
		return 0;
	}
	LIST_ADD(&facts->arena, facts->descriptors, wayland->connection);
	if ((mode && mode->number == WAYLAND_FD) || probe_compositor(wayland, err) == 0)
		return 0;
	return error_context(err,
			     arena_format(&facts->arena, "--wayland: %s", wayland->socket.path));
}
