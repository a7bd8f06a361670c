/* --tray: the StatusNotifierItem protocol, on the session bus. */
#include <errno.h>

#include "feature/desktop/bus/bus.h"

#define WATCHER "org.kde.StatusNotifierWatcher"

enum {
	/* Qt numbers its icons, and each question whether there is a tray counts as one. */
	ICONS_PER_PROCESS = 8
};

/* The watcher's process is the desktop's shell, or kded, whose other objects can run programs. */
static const char *const watcher_rules[] = {
	"--call=" WATCHER "=" WATCHER ".RegisterStatusNotifierItem@/StatusNotifierWatcher",
	"--call=" WATCHER "=org.freedesktop.DBus.Properties.Get@/StatusNotifierWatcher",
	"--call=" WATCHER "=org.freedesktop.DBus.Properties.GetAll@/StatusNotifierWatcher",
	"--call=" WATCHER "=org.freedesktop.DBus.Introspectable.Introspect@/StatusNotifierWatcher",
	"--broadcast=" WATCHER "=@/StatusNotifierWatcher",
};

/* Qt 5 shows no icon unless it owns a name with its PID in it. feature/desktop/bus/tray_probe.c
 * chooses the PIDs. */
static void own_icon_names(struct planner *planner, struct filtered_bus *bus, pid_t first_pid)
{
	planner->plan->spec.command.first_pid = first_pid;
	for (pid_t pid = first_pid; pid < first_pid + TRAY_PID_COUNT; pid++)
		for (int icon = 1; icon <= ICONS_PER_PROCESS; icon++)
			LIST_ADD(planner->arena, bus->flags,
				 arena_format(planner->arena,
					      "--own=org.kde.StatusNotifierItem-%d-%d", pid, icon));
}

int plan_tray(struct planner *planner, const char *origin)
{
	const pid_t first_pid = bus_facts(planner->facts)->tray_pid;
	struct filtered_bus *bus = planner_session_bus(planner);

	if (!bus) {
		error_set(planner->err, ENOENT, "%s: a tray is reached through the session bus, %s",
			  origin,
			  planner->policy->turned_off[OPTION_DBUS] ? "which is turned off"
								   : "and there is none");
		error_remedy(planner->err, "add --dbus, or --no-tray");
		return error_classify(planner->err, ERROR_ABSENT);
	}
	for (size_t i = 0; i < COUNT_OF(watcher_rules); i++)
		LIST_ADD(planner->arena, bus->flags, watcher_rules[i]);
	if (first_pid)
		own_icon_names(planner, bus, first_pid);
	else
		planner_warn(
			planner,
			arena_format(
				planner->arena,
				"%s: a Qt 5 program will show no icon, since %d sandboxes have the tray already",
				origin, TRAY_BLOCK_COUNT));
	return 0;
}
