/* What fortify says when an application cannot start. tests/apps/hints.c has Qt's. */
#include "harness/desktop.h"

SUITE(start_hints);

/* What fortify itself says of a launch. */
static void says(const char *launch, const char *expected)
{
	prints(format("said=$(fortify exec %s 2>&1 >/dev/null | sed -n 's/^fortify: //p' || :); "
		      "echo \"$said\"",
		      launch),
	       expected);
}

#define ASK_BUS " gdbus call -e -d org.freedesktop.DBus -o / -m org.freedesktop.DBus."
#define OWN ASK_BUS "RequestName org.example.App 0"
#define CALL(name) " dbus-send --print-reply --dest=" name " / a.b.c"

Test(start_hints, a_name_that_it_may_not_own_is_said_if_it_then_ends)
{
	desktop_start_session_bus("");
	says("--dbus sh -c '" OWN "; exit 0'",
	     "the command ended just after it was refused the bus name org.example.App; "
	     "if it needs that, add --dbus-own org.example.App");
	says("--dbus-own org.example.App" OWN, "");
	says("--dbus sh -c '" OWN "; sleep 3.5'", "");
	says("--dbus" ASK_BUS "RequestName org.mpris.MediaPlayer2.x 0", "");
	says("--dbus" ASK_BUS "RequestName 'a.b; rm -r ~' 0", "");
	says("--dbus" CALL("org.example.A"), "");
}

Test(start_hints, the_monitor_says_what_the_bus_refuses)
{
	desktop_start_session_bus("org.example.A org.example.B");
	world_export("SCRIPT",
		     "for twice in 1 2; do" OWN ";" CALL("org.example.A") ";" CALL(
			     "org.example.B") ";" ASK_BUS
					      "NameHasOwner org.example.C;" CALL(
						      "org.kde.StatusNotifierWatcher") "; done");
	says("-q --monitor=dbus --dbus-talk org.example.B sh -c \"$SCRIPT\"",
	     "refused the bus name org.example.App (the bus policy); add --dbus-own org.example.App\n"
	     "refused a call to org.example.A (the bus policy); add --dbus-talk org.example.A\n"
	     "refused a look at org.example.C (the bus policy); add --dbus-see org.example.C\n"
	     "refused a call to org.kde.StatusNotifierWatcher (the bus policy); add --tray");
	prints("fortify exec --monitor --dbus --status-fd 3" OWN " 3>events &>/dev/null || :\n"
	       "jq -r 'select(.kind == \"dbus\") | .subject' events",
	       "the bus name org.example.App");
}

#define NEEDS_X11 "is an X11 program, and the sandbox has no X11 display; add --x11"

Test(start_hints, a_missing_display_is_said_with_the_option_that_helps)
{
	says("xwininfo -root", "");
	desktop_start_x11();
	says("xwininfo -root", "xwininfo " NEEDS_X11);
	says("--x11 xwininfo -name none", "");
	says("false", "");
	desktop_start_newer_sway();
	says("foot", "foot is a graphical program, and the sandbox has no display; add --wayland");
	says("--wayland foot false", "");
	says("--wayland xeyes", "xeyes " NEEDS_X11);
	succeeds("printf '#!/bin/sh\\nexec xeyes' >eyes; chmod +x eyes");
	/* Nothing shows why a script has failed. */
	says("--ro . --wayland ./eyes", "");
	says("--ro . ./eyes", "");
}

Test(start_hints, chromium_is_told_of_user_namespaces)
{
	desktop_start_newer_sway();
	says("--wayland chromium",
	     "chromium needs user namespaces for Chromium's own sandbox; add --userns");
	says("--userns chromium --headless a b", "");
	says("chromium --no-sandbox --headless a b", "");
}

#define NOT_SHARED " is not shared; add --share-args, or --share-args=rw to change it"

Test(start_hints, an_argument_that_is_not_shared_is_named)
{
	succeeds("mkdir test; echo words | tee notes ~/.netrc");
	says("cat /etc/passwd notes", "notes" NOT_SHARED);
	says("sh -c 'cat $0' ../work/notes", "../work/notes" NOT_SHARED);
	says("cat ~/.netrc", "");
	prints("fortify exec --share-args cat notes", "words");
	says("--share-args grep other notes", "");
	says("--ro . grep other notes", "");
	says("--ro . --hide notes cat notes", "");
	says("--ro-at . /data grep other notes", "");
	says("cat absent", "");
	says("false test ~ /tmp /", "");
	says("echo notes", "");
	desktop_start_sway();
	says("--wayland foot true notes", "notes" NOT_SHARED);
}
