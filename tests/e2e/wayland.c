/* --wayland, against a real sway. */
#include "harness/desktop.h"

SUITE(wayland);

Test(wayland, foot_opens_a_window)
{
	desktop_start_sway();
	desktop_start_pulseaudio("");
	fails("fortify exec foot true", "failed to connect to wayland");
	background("foot", "fortify exec --wayland --pulse -- foot -a sandboxed "
			   "-o colors.background=ff00ff sleep 600");
	eventually("swaymsg -t get_tree | grep '\"app_id\": \"sandboxed\"'");
	eventually("grim -g '300,300 1x1' -t ppm - | tail -c3 | od -An -tx1 | grep 'ff 00 ff'");
}

Test(wayland, the_display_may_be_an_absolute_path)
{
	desktop_start_sway();
	succeeds("mv $XDG_RUNTIME_DIR/wayland-1 elsewhere\n"
		 "WAYLAND_DISPLAY=$PWD/elsewhere fortify exec --wayland foot true");
}

Test(wayland, only_the_socket_is_shared)
{
	desktop_start_sway();
	prints("fortify exec --wayland sh -c 'ls -A $XDG_RUNTIME_DIR; echo $XDG_SESSION_TYPE' "
	       "2>/dev/null",
	       "wayland-1\nwayland");
}

Test(wayland, a_missing_compositor_is_an_error)
{
	refuses("fortify exec --wayland true", "--wayland: no server at", "WAYLAND_DISPLAY");
	refuses("touch file; WAYLAND_DISPLAY=$PWD/file fortify exec --wayland true",
		"not a socket");
}
