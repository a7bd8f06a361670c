/* The Wayland filter on Debian 12's compositors, none of which has security contexts. */
#include "harness/desktop.h"

SUITE(compositors);

/* It offers each of the PRIVILEGED globals to any client. */
static void try_compositor(const char *command, const char *privileged)
{
	world_allow_more_time(2);
	desktop_start_session_bus("");
	background("compositor",
		   format("DBUS_SYSTEM_BUS_ADDRESS=$DBUS_SESSION_BUS_ADDRESS exec %s", command));
	world_export("WAYLAND_DISPLAY", "wayland-1");
	eventually("$SOURCE/tests/wayland_client.py globals | grep -w wl_output");
	scenario("wayland_filter", format("on_any_compositor %s", privileged));
}

/* The copy lacks the program's capability, which a container may not allow. */
Test(compositors, kwin_shows_windows_and_offers_only_the_ordinary)
{
	succeeds("cp /usr/bin/kwin_wayland $T");
	try_compositor("$T/kwin_wayland --virtual --no-lockscreen --socket wayland-1",
		       "zwlr_data_control_manager_v1 zwlr_layer_shell_v1 org_kde_plasma_shell");
}

Test(compositors, so_does_mutter)
{
	try_compositor(
		"mutter --headless --no-x11 --virtual-monitor 1280x720 --wayland-display wayland-1",
		"zwp_keyboard_shortcuts_inhibit_manager_v1");
}

Test(compositors, so_does_weston)
{
	try_compositor(
		"weston --no-config --backend=headless-backend.so --use-pixman --socket=wayland-1",
		"weston_screenshooter weston_desktop_shell");
}

Test(compositors, drag_and_drop_passes_both_ways_on_sway)
{
	desktop_start_older_sway();
	scenario("wayland_filter", "drag_and_drop_passes");
}
