/* Images in a current GTK application. glycin takes another way where there is a /.flatpak-info. */
#include "harness/portals.h"

ROOT_SUITE(glycin);

Test(glycin, a_picture_shows_without_the_bus)
{
	desktop_start_newer_sway();
	scenario("glycin", "a_picture_shows --no-dbus");
	scenario("glycin", "a_picture_shows --no-dbus --userns");
	scenario("glycin", "a_picture_shows --no-dbus --nest");
	scenario("glycin", "other_uses_of_bwrap_fail");
}

Test(glycin, a_picture_shows_with_the_portals)
{
	portals_start();
	succeeds("fortify exec -p desktop test -e /.flatpak-info");
	scenario("glycin", "a_picture_shows");
	scenario("glycin", "a_picture_shows --userns");
}
