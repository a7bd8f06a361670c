#include "harness/portals.h"

void portals_start(void)
{
	desktop_start_newer_sway();
	world_export("XDG_SESSION_TYPE", "wayland");
	world_export("DBUS_SESSION_BUS_ADDRESS", succeeds("echo unix:path=$XDG_RUNTIME_DIR/bus"));

	background("bus", "exec $SOURCE/tests/scenarios/session_bus");
	eventually("gdbus call -e -d org.freedesktop.DBus -o / -m org.freedesktop.DBus.GetId");
}

void portals_run_application(const char *call)
{
	world_allow_more_time(4);
	portals_start();
	desktop_start_pulseaudio("");
	scenario("applications", call);
}
