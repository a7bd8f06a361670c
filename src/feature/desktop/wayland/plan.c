/* --wayland and --wayland-mode. */
#include <errno.h>

#include "feature/desktop/wayland/wayland.h"

static void serve(struct planner *planner, bool is_filtered, const char *inside, const char *origin)
{
	const struct wayland_facts *wayland = wayland_facts(planner->facts);

	*wayland_plan_to_fill(planner->plan) =
		(struct wayland_plan){.connection = wayland->connection,
				      .manager = wayland->security_manager,
				      .is_filtered = is_filtered,
				      .compositor = wayland->socket.path,
				      .application = desktop_application(planner),
				      .origin = origin};
	planner_rely_on(planner, &wayland->socket, origin);
	planner->plan->spec.waits = true;
	planner_mount(planner,
		      (struct mount_op){.kind = MOUNT_LISTENER,
					.rank = RANK_ASKED,
					.target = inside,
					.origin = origin,
					.listener.server = is_filtered ? LISTENER_WAYLAND_FILTER
								       : LISTENER_COMPOSITOR});
}

int plan_wayland(struct planner *planner, const char *origin)
{
	const struct wayland_facts *wayland = wayland_facts(planner->facts);
	const struct setting *chosen = policy_get(planner->policy, OPTION_WAYLAND_MODE);
	enum wayland_mode mode = chosen ? (enum wayland_mode)chosen->number : WAYLAND_AUTO;
	const char *name = path_name(wayland->socket.path);
	struct arena *arena = planner->arena;

	TRY(planner_need_server(
		planner, &wayland->socket, origin,
		"run this in a Wayland session, or set WAYLAND_DISPLAY to its socket"));
	if (mode == WAYLAND_SECURE && !wayland->security_manager) {
		error_set(
			planner->err, ENOTSUP,
			"--wayland-mode secure: the compositor does not offer wp_security_context_v1");
		return error_remedy(
			planner->err,
			"use one that does, such as sway 1.9, or --wayland-mode filtered");
	}
	planner_variable(planner, "XDG_SESSION_TYPE", "wayland", origin);
	if (mode == WAYLAND_FD) {
		planner_rely_on(planner, &wayland->socket, origin);
		LIST_ADD(arena, planner->plan->spec.command.kept_fds, wayland->connection);
		planner_variable(planner, "WAYLAND_SOCKET",
				 arena_format(arena, "%d", wayland->connection), origin);
		return 0;
	}
	planner_variable(planner, "WAYLAND_DISPLAY", name, origin);

	const char *inside = planner_runtime_path(planner, name);

	/* In the modes "direct" and "filtered", the compositor was not asked what it offers. */
	if (wayland->security_manager)
		serve(planner, false, inside, origin);
	else if (wayland->offers_more || mode == WAYLAND_FILTERED)
		serve(planner, true, inside, origin);
	else
		planner_share_socket(planner, &wayland->socket, inside, origin);
	return 0;
}
