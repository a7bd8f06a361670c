/* --x11-mode private, with the real Xephyr, Xwayland and openbox. */
#include "harness/accounts.h"
#include "harness/desktop.h"

SUITE(x11_private);

#define SIDECAR_INITS "$(pgrep -d, -P $(pgrep -P %d fortify-display))"
#define PRIVATE "fortify exec --x11-mode private "

Test(x11_private, on_x11_it_neither_sees_nor_types_into_other_windows)
{
	desktop_start_x11();
	scenario("x11_private", "on_x11_it_neither_sees_nor_types_into_other_windows --net");
}

Test(x11_private, on_wayland_it_neither_sees_nor_types_into_other_windows)
{
	desktop_start_newer_sway();
	scenario("x11_private", "on_wayland_it_neither_sees_nor_types_into_other_windows");
}

Test(x11_private, no_share_shows_the_hosts_display)
{
	desktop_start_x11();
	prints(EXEC "--rw-at /tmp /host attempt connect /host/.X11-unix/X7", "ok");
	prints(PRIVATE
	       "--ro $T/bin --ro /tmp --rw-at /tmp /host sh -c 'for x in /host/.X11-unix/X7 "
	       "/tmp/.X11-unix/X7 /tmp/.X11-unix/X0; do attempt connect $x; done'",
	       "EACCES\nENOENT\nENOENT");
	refuses(PRIVATE "--ro /tmp/.X11-unix/X7 true",
		"belongs to the server of --x11-mode private");
}

Test(x11_private, it_works_beside_a_bus_under_another_account_and_for_root)
{
	desktop_start_x11();
	desktop_start_session_bus("");
	accounts_allow_sudo();
	succeeds(PRIVATE "--dbus " SUDO
			 " sh -c 'xwininfo -root && gdbus call -e -d org.freedesktop.DBus "
			 "-o / -m org.freedesktop.DBus.GetId'");
	world_act_as_root();
	succeeds(PRIVATE "xwininfo -root");
}

Test(x11_private, a_forwarded_display_needs_no_network_for_the_command)
{
	desktop_start_x11();
	background("forwarded",
		   "exec Xvfb :8 -auth $XAUTHORITY -listen tcp -nolisten unix -noreset");
	eventually("DISPLAY=localhost:8 xhost");
	succeeds("DISPLAY=localhost:8 " PRIVATE "xwininfo -root");
}

Test(x11_private, the_server_is_confined_and_its_end_is_said)
{
	desktop_start_x11();

	const pid_t launcher =
		background("sandbox", "exec " PRIVATE "sh -c 'xev -event structure; sleep 600'");

	eventually("grep MapNotify $T/sandbox.log");
	world_export("SERVER", succeeds(format("pgrep -P " SIDECAR_INITS " Xephyr", launcher)));
	prints("ls -A /proc/$SERVER/root$HOME /proc/$SERVER/root$T | grep -cE 'work|cookies' || "
	       "grep Seccomp: /proc/$SERVER/status",
	       "0\nSeccomp:\t2");
	succeeds("kill $SERVER");
	eventually("grep 'Xephyr exited with 0; the command has lost its display' $T/sandbox.log");
}

Test(x11_private, nothing_outlives_the_launcher)
{
	desktop_start_x11();

	const size_t servers = world_count_children();

	succeeds(PRIVATE "true");
	cr_expect_eq(world_count_children(), servers);

	const pid_t launcher = background("sandbox", "exec " PRIVATE "xev -event structure");

	eventually("grep MapNotify $T/sandbox.log");
	world_export("SIDECARS",
		     succeeds(format("pgrep -d, -P " SIDECAR_INITS " 'Xephyr|openbox' | grep ,",
				     launcher)));
	succeeds(format("kill -KILL %d", launcher));
	eventually("! ps -o state= -p $SIDECARS | grep -v Z");
	prints("ls /tmp/.X11-unix", "X7");
}

Test(x11_private, what_is_missing_or_broken_is_said)
{
	refuses(PRIVATE "true", "--x11-mode private: no server at", "DISPLAY");
	prints(PRIVATE "--try x11 sh -c 'echo ${DISPLAY-none}'", "none");
	desktop_start_x11();
	prints("for path in $T/bin $PATH; do PATH=$path fortify doctor --json | "
	       "jq -r '.checks[] | select(.name == \"private-x11\") | .remedy // .ok' | cut -d';' -f1; done",
	       "install it: apt install xserver-xephyr\ntrue");
	succeeds("printf '#!/bin/sh\\necho broken; exit 3' >$T/bin/Xephyr; chmod +x $T/bin/Xephyr");
	refuses("PATH=$T/bin " PRIVATE "true", "needs openbox", "apt install openbox",
		"--x11-mode shared");
	refuses(PRIVATE "true", "display: broken", "Xephyr exited with 3 before it was ready");
}

Test(x11_private, every_short_spelling_means_it)
{
	const char *count = "xwininfo -root -tree | grep -c xeyes || :";

	desktop_start_x11();
	background("xeyes", "exec xeyes");
	eventually("xwininfo -name xeyes");
	prints(format("for spelling in --x11 -X '--try x11'; do fortify exec $spelling %s; done | uniq",
		      count),
	       "0");
	prints(format("fortify exec --x11-mode shared %s", count), "1");
	/* The configuration of Fortify 0.0.10 names the caller's own server. */
	prints(format("echo '{\"confinement\": {\"sandbox\": {}, \"enablements\": 2}}' | fortify exec -c - %s",
		      count),
	       "1");
}

Test(x11_private, beside_wayland_it_starts_at_its_first_client)
{
	desktop_start_newer_sway();
	scenario("x11_private", "beside_wayland_it_starts_at_its_first_client");
}

Test(x11_private, beside_wayland_a_broken_server_troubles_only_its_clients)
{
	desktop_start_sway();
	succeeds(
		"printf '#!/bin/sh\\necho broken; exit 3' >$T/bin/Xwayland; chmod +x $T/bin/Xwayland");
	prints("fortify exec -p desktop foot true 2>&1 | grep -c fortify: || :", "0");
	fails("fortify exec -p desktop xwininfo -root", "display: broken",
	      "no X11 display: Xwayland exited with 3 before it was ready");
	refuses("fortify exec -p desktop --x11 true", "Xwayland exited with 3");
}

Test(x11_private, the_desktop_profile_has_a_display_in_an_x11_session)
{
	prints("fortify exec -p desktop sh -c 'echo ${DISPLAY-none}'", "none");
	desktop_start_x11();
	succeeds("fortify exec -p desktop xwininfo -root -tree | grep Openbox");
	prints("fortify exec -p desktop --no-x11 sh -c 'echo ${DISPLAY-none}'", "none");
}
