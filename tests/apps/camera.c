/* A camera, through the real portal and PipeWire. */
#include "harness/portals.h"

ROOT_SUITE(camera);

static void with_a_camera(const char *call)
{
	world_allow_more_time(3);
	portals_start();
	world_export("PIPEWIRE_BUS", succeeds("echo $DBUS_SESSION_BUS_ADDRESS"));
	desktop_start_pipewire();
	scenario("camera", call);
}

Test(camera, frames_come_only_with_the_permission)
{
	with_a_camera("frames_come_only_with_the_permission");
}

Test(camera, chromium_sees_it)
{
	with_a_camera("chromium_sees_it");
}

Test(camera, firefox_sees_it)
{
	with_a_camera("firefox_sees_it");
}
