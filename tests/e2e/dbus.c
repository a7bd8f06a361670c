/* --dbus, against real buses, the real proxy and real portals. */
#include "harness/desktop.h"

SUITE(dbus);

#define CALL " dbus-send --print-reply --type=method_call --dest="
#define PING " /org/example org.example.Ping"
#define OWN " gdbus call -e -d org.freedesktop.DBus -o / -m org.freedesktop.DBus.RequestName "
#define LIST_NAMES " gdbus call -e -d org.freedesktop.DBus -o / -m org.freedesktop.DBus.ListNames"

Test(dbus, allowed_names_answer_and_others_are_invisible)
{
	desktop_start_session_bus("org.freedesktop.Notifications org.example.Secret");
	fails("fortify exec" CALL "org.freedesktop.Notifications" PING, "");
	succeeds("fortify exec --dbus" CALL "org.freedesktop.Notifications" PING);
	fails("fortify exec --dbus" CALL "org.example.Secret" PING, "ServiceUnknown");
	fails("fortify exec --dbus" LIST_NAMES " | grep Secret", "");
	succeeds("fortify exec --dbus-see org.example.Secret" LIST_NAMES " | grep Secret");
	fails("fortify exec --dbus-see org.example.Secret" CALL "org.example.Secret" PING,
	      "AccessDenied");
	succeeds("fortify exec --dbus --dbus-talk 'org.example.*'" CALL "org.example.Secret" PING);
}

Test(dbus, it_owns_only_its_own_names)
{
	desktop_start_session_bus("");
	fails("fortify exec --dbus" OWN "org.example.App 0", "");
	prints("fortify exec --dbus --id org.example.App" OWN "org.example.App 0", "(uint32 1,)");
	prints("fortify exec --dbus-own org.example.App" OWN "org.example.App 0", "(uint32 1,)");
	fails("fortify exec --dbus --id org.example.App" OWN
	      "org.mpris.MediaPlayer2.org.example.App 0",
	      "");
	succeeds("fortify exec --mpris --id org.example.App" OWN
		 "org.mpris.MediaPlayer2.org.example.App 0");
	refuses("fortify exec --mpris true", "add --id");
	refuses("fortify exec --dbus --id firefox true", "--id firefox: not an application ID");
	refuses("fortify exec --dbus-talk 'a.b --log' true", "not a bus name");
}

Test(dbus, a_policy_file_replaces_the_default_and_is_filtered_unless_it_says_not)
{
	desktop_start_session_bus("org.freedesktop.Notifications org.example.A");
	succeeds(
		"echo '{\"call\": {\"org.example.A\": \"org.example.Ping\"}, \"see\": null,} // ok' >some\n"
		"echo '{\"filter\": false}' >all; echo '{\"tlak\": []}' >wrong");
	succeeds("fortify exec --dbus-config some" CALL "org.example.A" PING);
	fails("fortify exec --dbus-config some" CALL "org.example.A / org.example.Other",
	      "AccessDenied");
	fails("fortify exec --dbus-config some" CALL "org.freedesktop.Notifications" PING,
	      "ServiceUnknown");
	succeeds("fortify exec --dbus-config all" CALL "org.example.A / org.example.Other");
	refuses("fortify exec --dbus-config wrong true",
		"--dbus-config wrong: unknown key \"tlak\"", "did you mean \"talk\"?");
}

Test(dbus, the_system_bus_has_its_own_policy)
{
	desktop_start_session_bus("org.example.A");
	desktop_start_bus("DBUS_SYSTEM_BUS_ADDRESS", "unix:path=$T/system",
			  "org.example.A org.example.B");
	succeeds("echo '{\"talk\": [\"org.example.A\"]}' >system");
	fails("fortify exec --dbus" CALL "org.example.A --system" PING, "Failed to open");
	succeeds("fortify exec --dbus --dbus-system system env -i" CALL
		 "org.example.A --system" PING);
	fails("fortify exec --dbus-system system" CALL "org.example.B --system" PING,
	      "ServiceUnknown");
	fails("fortify exec --dbus --dbus-system system" CALL "org.example.A" PING,
	      "ServiceUnknown");
}

Test(dbus, addresses_work_in_all_their_spellings)
{
	desktop_start_session_bus("");
	desktop_start_bus("ABSTRACT", "unix:abstract=$T/a%20b", "");
	succeeds(
		"ln $XDG_RUNTIME_DIR/bus 'a, b'\n"
		"for address in '' \"unix:path=$PWD/a%2c%20b,guid=0123\" $ABSTRACT \\\n"
		"    \"tcp:host=localhost;unix:path=/none;unix:guid=1,path=$XDG_RUNTIME_DIR/bus\"; do\n"
		"  DBUS_SESSION_BUS_ADDRESS=$address fortify exec --dbus" LIST_NAMES "\n"
		"done");
	refuses("DBUS_SESSION_BUS_ADDRESS=tcp:host=localhost fortify exec --dbus true",
		"no Unix socket");
	refuses("DBUS_SESSION_BUS_ADDRESS=unix:path=/none fortify exec --dbus true",
		"no server at /none");
}

Test(dbus, the_log_goes_to_standard_error)
{
	desktop_start_session_bus("");
	prints("fortify exec --dbus --dbus-log" OWN "org.example.App 0 2>log || :\n"
	       "grep -q '^fortify: bus: .*RequestName' log && echo logged",
	       "logged");
}

Test(dbus, a_proxy_that_is_missing_or_fails_is_reported)
{
	desktop_start_session_bus("");
	refuses("PATH=$T/bin fortify exec --dbus /bin/true", "xdg-dbus-proxy", "apt install");
	succeeds(
		"printf '#!/bin/sh\\necho broken; exit 3' >$T/bin/xdg-dbus-proxy; chmod +x $T/bin/xdg*");
	refuses("fortify exec --dbus --rw . touch ran", "bus: broken",
		"exited with 3 before it was ready");
	fails("ls ran", "");
}

Test(dbus, the_proxy_is_confined_and_its_death_is_reported)
{
	desktop_start_session_bus("");

	pid_t launcher = background(
		"sandbox", "exec fortify exec --dbus --rw . sh -c 'touch up; exec sleep 600'");

	eventually("test -e up");

	const char *proxy =
		succeeds(format("pgrep -P $(pgrep -d, -P %d) xdg-dbus-proxy", launcher));

	prints(format("ls /proc/%s/root | grep -cE '^(home|tmp)$' || grep Seccomp: /proc/%s/status",
		      proxy, proxy),
	       "0\nSeccomp:\t2");
	succeeds(format("kill %s", proxy));
	eventually("grep 'warning: xdg-dbus-proxy died of SIGTERM' $T/sandbox.log");
}

Test(dbus, nothing_is_left_behind)
{
	desktop_start_session_bus("");

	size_t servers = world_count_children();

	succeeds("fortify exec --dbus true");
	cr_expect_eq(world_count_children(), servers);
	prints("parent killer fortify exec --dbus sleep 600", "0");
	prints("fortify exec true; ls -A $XDG_RUNTIME_DIR", "bus");
}

#define ASK_PORTAL                                                                                 \
	" gdbus call -e -d org.freedesktop.portal.Desktop -o /org/freedesktop/portal/desktop "     \
	"-m org.freedesktop.portal.NetworkMonitor.GetAvailable"

/* A portal tells a sandbox about the network only if it has one. */
static void portal_sees_a_sandbox(const char *portal)
{
	desktop_start_session_bus(
		"org.freedesktop.impl.portal.PermissionStore org.freedesktop.portal.Documents");
	/* It would wait for any backend that the machine has installed. */
	world_export("XDG_DESKTOP_PORTAL_DIR", succeeds("mkdir $T/backends; echo $T/backends"));
	background("portal",
		   format("GIO_USE_NETWORK_MONITOR=base GSETTINGS_BACKEND=memory "
			  "GIO_MODULE_DIR=/none DBUS_SYSTEM_BUS_ADDRESS=unix:path=/none exec %s",
			  portal));
	eventually(ASK_PORTAL);
	fails("fortify exec --dbus" ASK_PORTAL, "not available inside the sandbox");
	fails("fortify exec --dbus --id org.example.App" ASK_PORTAL,
	      "not available inside the sandbox");
	succeeds("fortify exec --dbus --net --id org.example.App" ASK_PORTAL);
}

Test(dbus, the_portal_sees_a_sandbox)
{
	portal_sees_a_sandbox("/usr/libexec/xdg-desktop-portal");
}

Test(dbus, so_does_a_newer_portal)
{
	portal_sees_a_sandbox(DEBIAN_13 "/usr/libexec/xdg-desktop-portal");
}

Test(dbus, root_reaches_its_bus_too)
{
	world_act_as_root();
	succeeds("chown root $XDG_RUNTIME_DIR");
	desktop_start_session_bus("org.freedesktop.Notifications");
	prints("fortify exec --dbus" CALL "org.freedesktop.Notifications" PING " | cut -c1-13",
	       "method return");
}

Test(dbus, no_share_shows_the_bus_that_is_being_filtered)
{
	desktop_start_session_bus("org.example.Shut");
	prints(EXEC "--rw $XDG_RUNTIME_DIR attempt connect $XDG_RUNTIME_DIR/bus", "ok");
	prints(EXEC "--dbus --rw $XDG_RUNTIME_DIR attempt connect $XDG_RUNTIME_DIR/bus", "EACCES");
}
