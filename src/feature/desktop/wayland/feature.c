#include "base/fd.h"
#include "feature/desktop/wayland/wayland.h"
#include "feature/list.h"
#include "run/launcher.h"

struct wayland_run {
	int lifeline; /* A security context ends when this is closed. 0 for none. */
};

DECLARE_PART(launcher, wayland_run);

static int plan_service(struct planner *planner)
{
	return desktop_add_service(planner, OPTION_WAYLAND, plan_wayland);
}

static int plan_rules(struct planner *planner)
{
	desktop_hide_server(planner, &wayland_facts(planner->facts)->socket,
			    wayland_plan(planner->plan)->origin);
	return 0;
}

static int hear(struct launcher *launcher, struct message *message, struct error *err)
{
	if (message->type != INIT_LISTENER ||
	    (message->value != LISTENER_COMPOSITOR && message->value != LISTENER_WAYLAND_FILTER))
		return 0;
	if (wayland_start(launcher->plan, &launcher->helpers, message->fd,
			  &wayland_run_to_fill(launcher)->lifeline, err) < 0)
		return error_context(err, "--wayland");
	return 0;
}

static void stop(struct launcher *launcher)
{
	fd_close_if_set(&wayland_run_to_fill(launcher)->lifeline);
}

const struct feature wayland_feature = {
	.options = FEATURE_OPTIONS(OPTION_WAYLAND),
	.probe = probe_wayland,
	.plan[PLAN_SERVICES] = plan_service,
	.plan[PLAN_RULES] = plan_rules,
	.hear = hear,
	.stop = stop,
};
