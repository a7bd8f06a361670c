/* Chooses the server for --x11. */
#include <string.h>

#include "feature/desktop/wayland/wayland.h"
#include "feature/desktop/x11/x11.h"
#include "probe/resolve.h"

/* GNOME draws a title bar around Xephyr's window, and none around a Wayland one. */
static bool prefers_xephyr(const struct facts *facts)
{
	const char *desktop = facts_variable(facts, "XDG_CURRENT_DESKTOP");

	return private_x11_facts(facts)->server.error || (desktop && strstr(desktop, "GNOME"));
}

void probe_private_x11(const struct policy *policy, struct facts *facts)
{
	struct private_x11_facts *x11 = private_x11_facts_to_fill(facts);
	const struct x11_facts *host = x11_facts(facts);

	x11->number = policy_get(policy, OPTION_NET) ? probe_unused_display(facts) : 1;
	x11->window_manager = resolve_own_program(facts, "openbox");
	x11->compositor = probe_wayland_socket(facts);
	x11->is_fallback =
		policy_x11_mode(policy) == X11_FALLBACK && !policy_get(policy, OPTION_X11);
	x11->is_spare = x11->is_fallback && policy_service(policy, OPTION_WAYLAND) &&
			!x11->compositor.error;
	x11->uses_wayland = !host->display || (facts_nonempty_variable(facts, "WAYLAND_DISPLAY") &&
					       !x11->compositor.error);
	if (x11->uses_wayland)
		x11->server = resolve_own_program(facts, "Xwayland");
	if (x11->uses_wayland && !prefers_xephyr(facts))
		return;

	const struct host_path xephyr = resolve_own_program(facts, "Xephyr");

	if (!xephyr.error && host->is_understood && (host->over_tcp || !host->socket.error))
		x11->uses_wayland = false;
	if (!x11->uses_wayland)
		x11->server = xephyr;
}
