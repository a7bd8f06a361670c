/* --x11, against a real X server. */
#include "harness/desktop.h"

SUITE(x11);

Test(x11, the_display_is_reached_with_a_cookie_file_of_its_own)
{
	desktop_start_x11();
	fails("fortify exec --env DISPLAY xwd -root -out /dev/null", "unable to open display");
	succeeds("fortify exec --x11-mode shared xwd -root -out /dev/null");
	succeeds(
		"DISPLAY=unix:7.0 fortify exec --x11-mode shared --hostname other xwd -root -out /dev/null");
	prints("xauth list | wc -l; fortify exec --x11-mode shared xauth list | wc -l", "2\n1");
}

Test(x11, other_displays_stay_out_of_reach)
{
	desktop_start_x11();
	background("other", "exec attempt listen /tmp/.X11-unix/X8");
	eventually("test -S /tmp/.X11-unix/X8");
	prints("fortify exec --x11-mode shared --ro /tmp ls /tmp/.X11-unix", "X7");
}

Test(x11, it_works_with_the_hosts_network_which_alone_does_not_reach_it)
{
	desktop_start_x11();
	succeeds("xhost +local:; fortify exec --net --x11-mode shared xwd -root -out /dev/null");
	prints("attempt connect @/tmp/.X11-unix/X7", "ok");
	fails("fortify exec --net --env DISPLAY xwd -root -out /dev/null",
	      "unable to open display");
}

Test(x11, a_forwarded_display_needs_the_network)
{
	desktop_start_x11();
	background("forwarded",
		   "exec Xvfb :8 -auth $XAUTHORITY -listen tcp -nolisten unix -noreset");
	eventually("DISPLAY=localhost:8 xwd -root -out /dev/null");
	refuses("DISPLAY=localhost:8 fortify exec --x11-mode shared true", "add --net");
	succeeds(
		"DISPLAY=localhost:8.0 fortify exec --x11-mode shared --net xwd -root -out /dev/null");
}

Test(x11, a_missing_display_is_an_error)
{
	refuses("fortify exec --x11-mode shared true", "DISPLAY is not set");
	refuses("DISPLAY=:54321 fortify exec --x11-mode shared true",
		"no server at /tmp/.X11-unix/X54321");
	refuses("DISPLAY=:../x fortify exec --x11-mode shared true", "no display of this machine");
}
