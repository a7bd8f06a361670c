/* Following fortify's hints makes a real Qt application start. */
#include "harness/desktop.h"

SUITE(hints);

Test(hints, featherpad_starts_with_the_options_that_are_suggested)
{
	desktop_start_session_bus("");
	desktop_start_newer_sway();
	fails("fortify exec featherpad", "no display; add --wayland");
	fails("fortify exec --wayland --env QT_QPA_PLATFORM=xcb featherpad", "add --x11");
	exits("fortify exec --wayland --dbus featherpad", 0,
	      "add --dbus-own org.featherpad.FeatherPad");
	background("featherpad",
		   "exec fortify exec --wayland --dbus-own org.featherpad.FeatherPad featherpad");
	eventually("swaymsg -t get_tree | grep Untitled");
}

/* What fortify itself says of a launch, in which mpv cannot open its file. */
#define SAID(launch) "{ fortify exec " launch " 2>&1 || [ $? = 2 ]; } | sed -n 's/^fortify: //p'"

Test(hints, mpv_is_not_told_of_a_display_when_its_file_is_missing)
{
	desktop_start_newer_sway();
	prints("{ " SAID("mpv film.mkv") "; " SAID("--wayland mpv film.mkv") "; } | wc -l", "0");
	succeeds("touch film.mkv");
	prints(SAID("--wayland mpv film.mkv"),
	       "film.mkv is not shared; add --share-args, or --share-args=rw to change it");
}
