/* --wayland. */
#include "plan/planner.h"

int plan_wayland(struct planner *planner)
{
	const struct host_path *socket = &planner->facts->wayland;
	const char *origin = planner_origin(planner, OPTION_WAYLAND);
	const char *inside = NULL;

	if (!origin)
		return 0;
	if (planner_share_socket(planner, socket, path_name(socket->path), origin, &inside) < 0)
		return error_remedy(
			planner->err,
			"run this in a Wayland session, or set WAYLAND_DISPLAY to its socket");
	planner_variable(planner, "WAYLAND_DISPLAY", path_name(inside), origin);
	planner_variable(planner, "XDG_SESSION_TYPE", "wayland", origin);
	return 0;
}
