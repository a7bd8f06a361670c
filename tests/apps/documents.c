/* Real programs open and save files: those of their arguments, and those of the portal's dialogs.
 */
#include "harness/portals.h"

ROOT_SUITE(documents);

static void asks_the_portal(const char *toolkit, const char *theme)
{
	world_export("TOOLKIT", toolkit);
	if (theme)
		world_export("QT_QPA_PLATFORMTHEME", theme);
	portals_start();
	scenario("portals", "toolkit_asks_the_portal");
}

Test(documents, gtk4_asks_the_portal)
{
	asks_the_portal("gtk4", NULL);
}

Test(documents, qt5_asks_the_portal)
{
	asks_the_portal("qt5", NULL);
}

Test(documents, qt6_asks_the_portal)
{
	asks_the_portal("qt6", NULL);
}

Test(documents, qt5_asks_the_portal_and_keeps_the_look_of_qt5ct)
{
	asks_the_portal("qt5", "qt5ct");
}

Test(documents, qt6_asks_the_portal_and_keeps_the_look_of_qt6ct)
{
	asks_the_portal("qt6", "qt6ct");
}

Test(documents, qt5_asks_the_portal_and_keeps_the_look_of_kde)
{
	asks_the_portal("qt5", "kde");
}

Test(documents, libreoffice_edits_on_a_drive_and_follows_the_host)
{
	as_root("install -d -o tester /run/media/stick");
	portals_run_application("follows_the_host libreoffice");
}

Test(documents, mpv_finds_subtitles_and_entries)
{
	portals_run_application("finds_what_belongs_to_a_film mpv");
}
