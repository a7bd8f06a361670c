/* Finds the compositor's socket as libwayland would. */
#include "ops/probe.h"
#include "ops/resolve.h"

void probe_wayland(struct facts *facts)
{
	const char *display = facts_nonempty_variable(facts, "WAYLAND_DISPLAY");

	if (!display)
		display = "wayland-0";
	facts->wayland = resolve_typed(
		facts, display[0] == '/' ? display : probe_runtime_path(facts, display));
}
