/* --x11-mode private, with Debian 13's Xwayland and with large applications. */
#include "harness/desktop.h"

ROOT_SUITE(x11_private);

/* A sidecar sees only the system's directories. */
static void install_newer_xwayland(void)
{
	as_root("mount --bind $SOURCE/build/debian13-xwayland/ /opt");
	succeeds("libraries=$(echo /opt/usr/lib/*-linux-*)\n"
		 "printf '#!/bin/sh\\nexec %s --library-path %s /opt/usr/bin/Xwayland \"$@\"' "
		 "$libraries/ld-linux*.so.? $libraries >$T/bin/Xwayland; chmod +x $T/bin/Xwayland");
}

Test(x11_private, a_newer_xwayland_follows_its_windows_size)
{
	install_newer_xwayland();
	desktop_start_newer_sway();
	scenario("x11_frame", "keys_arrive_and_the_size_follows");
}

Test(x11_private, a_newer_xwayland_shares_the_clipboard)
{
	install_newer_xwayland();
	desktop_start_newer_sway();
	scenario("x11_frame", "text_and_images_cross_both_ways");
}

Test(x11_private, a_newer_xwayland_outlasts_its_window)
{
	install_newer_xwayland();
	desktop_start_newer_sway();
	scenario("x11_frame", "closing_asks_the_application");
}

Test(x11_private, featherpad_is_typed_into_and_saves)
{
	desktop_start_x11();
	succeeds("touch note");
	background("editor",
		   "exec fortify exec --name work --x11-mode private --rw . featherpad note");
	eventually("fortify enter work xdotool getactivewindow getwindowname | grep note");
	succeeds("xdotool mousemove 400 300 type hello; xdotool key ctrl+s");
	eventually("grep -x hello note");
}

Test(x11_private, chromium_draws_a_page)
{
	desktop_start_x11();
	background("browser",
		   "exec fortify exec --x11-mode private --userns chromium --no-first-run "
		   "'data:text/html,<body bgcolor=%23ff00ff>'");
	eventually("xwd -root | od -An -tx1 | grep -cE '(ff 00 ff .. ){3}'");
}

Test(x11_private, an_applications_profile_falls_back_to_it)
{
	desktop_start_x11();
	succeeds("echo '<body bgcolor=#ff00ff>' >page.html");
	background("browser", "exec fortify exec -p chromium -- chromium --no-first-run page.html");
	eventually("xwd -root | od -An -tx1 | grep -cE '(ff 00 ff .. ){3}'");
}

Test(x11_private, on_x11_mousepad_keeps_unsaved_text)
{
	desktop_start_x11();
	scenario("x11_frame", "mousepad_keeps_unsaved_text -p desktop");
}

Test(x11_private, on_wayland_mousepad_keeps_unsaved_text)
{
	desktop_start_sway();
	scenario("x11_frame", "mousepad_keeps_unsaved_text -p desktop --env GDK_BACKEND=x11");
}
