/* Chooses the server for --x11. */
#include <string.h>

#include "base/program.h"
#include "feature/desktop/wayland/wayland.h"
#include "feature/desktop/x11/x11.h"
#include "probe/resolve.h"

/* It exits at an option that it lacks, and which it has depends on how it was built too. */
static void ask_xwayland(struct facts *facts)
{
	struct private_x11_facts *x11 = private_x11_facts_to_fill(facts);
	const char *usage = "";
	struct error ignored;

	program_run(&facts->arena, (const char *[]){x11->server.path, "-help", NULL}, &usage,
		    &ignored);
	x11->takes_size = strstr(usage, "\n-geometry ");
	x11->draws_frame = strstr(usage, "\n-decorate ");
}

void probe_private_x11(const struct policy *policy, struct facts *facts)
{
	struct private_x11_facts *x11 = private_x11_facts_to_fill(facts);
	const struct x11_facts *host = x11_facts_to_fill(facts);
	const struct host_path xephyr = resolve_own_program(facts, "Xephyr");
	const bool has_xephyr =
		!xephyr.error && host->is_understood && (host->over_tcp || !host->socket.error);

	x11->number = policy_get(policy, OPTION_NET) ? probe_unused_display(facts) : 1;
	x11->window_manager = resolve_own_program(facts, "openbox");
	x11->compositor = probe_wayland_socket(facts);
	x11->uses_wayland = !host->display || (facts_nonempty_variable(facts, "WAYLAND_DISPLAY") &&
					       !x11->compositor.error);
	x11->server = resolve_own_program(facts, "Xwayland");
	if (x11->uses_wayland && !x11->compositor.error && !x11->server.error)
		ask_xwayland(facts);
	/* Xephyr's window can always be resized. */
	if (has_xephyr && !x11->takes_size)
		x11->uses_wayland = false;
	if (x11->uses_wayland)
		return;
	x11->server = xephyr;
	x11->xprop = resolve_own_program(facts, "xprop");
	x11->xrandr = resolve_own_program(facts, "xrandr");
}
