/* --a11y: the bus on which screen readers read programs. */
#include <errno.h>

#include "feature/desktop/bus/bus.h"
#include "feature/list.h"

#define REGISTRY "org.a11y.atspi.Registry"
#define CALL(method, path) "--call=" REGISTRY "=org.a11y.atspi." method "@/org/a11y/atspi/" path
#define CONTROLLER(method) CALL("DeviceEventController." method, "registry/deviceeventcontroller")

/*
 * A program signs up, learns which events are wanted, and answers whoever calls it. It calls no
 * other program, hears none, and neither listens for keys nor makes any.
 */
static const char *const rules[] = {
	"--sloppy-names",
	CALL("Socket.Embed", "accessible/root"),
	CALL("Socket.Unembed", "accessible/root"),
	CALL("Registry.GetRegisteredEvents", "registry"),
	CONTROLLER("GetKeystrokeListeners"),
	CONTROLLER("GetDeviceEventListeners"),
	CONTROLLER("NotifyListenersSync"),
	CONTROLLER("NotifyListenersAsync"),
	"--broadcast=" REGISTRY "=" REGISTRY ".*@/org/a11y/atspi/registry",
};

/* Qt 5 ignores the variable. It asks the session bus, and is told the host's path. */
static void answer_on_session_bus(struct planner *planner, const char *inside, const char *origin)
{
	static const char *const questions[] = {
		"--call=org.a11y.Bus=org.a11y.Bus.GetAddress@/org/a11y/bus",
		"--call=org.a11y.Bus=org.freedesktop.DBus.Properties.Get@/org/a11y/bus",
		"--broadcast=org.a11y.Bus=org.freedesktop.DBus.Properties.*@/org/a11y/bus",
	};
	const char *outside = bus_facts(planner->facts)->accessibility.socket.path;
	struct filtered_bus *session = planner_session_bus(planner);

	if (!session || outside[0] != '/')
		return;
	for (size_t i = 0; i < COUNT_OF(questions); i++)
		LIST_ADD(planner->arena, session->flags, questions[i]);
	if (!text_equal(outside, inside))
		planner_link(planner, outside, inside, origin);
	/* Otherwise it waits for a desktop to announce a screen reader, as not every one does. */
	planner_variable(planner, "QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1", origin);
}

static int plan_a11y(struct planner *planner, const char *origin)
{
	const struct bus_facts *facts = bus_facts(planner->facts);
	const char *variable = "AT_SPI_BUS_ADDRESS";
	const char *link = planner_runtime_path(planner, "at-spi/bus");
	struct filtered_bus bus = {
		.name = "accessibility", .socket = &facts->accessibility.socket, .origin = origin};

	if (facts->why_no_accessibility) {
		error_set(planner->err, ENOENT, "%s: cannot find the accessibility bus: %s", origin,
			  facts->why_no_accessibility);
		error_remedy(planner->err,
			     "run this in a desktop session that has at-spi2-core, or set %s",
			     variable);
		return error_classify(planner->err, ERROR_ABSENT);
	}
	TRY(planner_need_bus(planner, &facts->accessibility, variable, origin));
	for (size_t i = 0; i < COUNT_OF(rules); i++)
		LIST_ADD(planner->arena, bus.flags, rules[i]);
	planner_add_bus(planner, bus, &(struct bus_policy){0}, variable, link);
	answer_on_session_bus(planner, link, origin);
	return 0;
}

/* GTK 3 and GTK 4 would each look for the bus, and warn that it is not there. */
static void plan_without_a11y(struct planner *planner)
{
	planner_variable(planner, "NO_AT_BRIDGE", "1", ORIGIN_DEFAULT);
	planner_variable(planner, "GTK_A11Y", "none", ORIGIN_DEFAULT);
}

static int plan_service(struct planner *planner)
{
	const bool *has = planner->plan->has_service;

	TRY(desktop_add_service(planner, OPTION_A11Y, plan_a11y));
	if ((has[OPTION_WAYLAND] || has[OPTION_X11]) && !has[OPTION_A11Y])
		plan_without_a11y(planner);
	return 0;
}

/* The bus feature finds that bus, and filters it. */
const struct feature a11y_feature = {
	.options = FEATURE_OPTIONS(OPTION_A11Y, OPTION_WAYLAND, OPTION_X11),
	.plan[PLAN_SERVICES] = plan_service,
};
