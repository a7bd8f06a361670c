/* --theme, with GTK 4, Qt and IBus. See tests/scenarios/theme. */
#include "harness/desktop.h"
#include "harness/portals.h"

SUITE(theme);

static void play_on_sway(const char *call)
{
	desktop_start_newer_sway();
	scenario("theme", call);
}

Test(theme, gtk3_on_x11)
{
	desktop_start_x11();
	scenario("theme", "gtk_matches gtk3 --x11-mode=shared");
}

Test(theme, gtk4)
{
	play_on_sway("gtk_matches gtk4");
}

Test(theme, gtk4_with_a_bus_that_has_no_portal)
{
	desktop_start_session_bus("");
	play_on_sway("gtk_matches gtk4");
}

/* GTK then asks the portal for its settings, and still needs the files. */
Test(theme, gtk3_and_gtk4_with_the_portal)
{
	portals_start();
	scenario("theme", "furnish");
	scenario("theme", "matches gtk3");
	scenario("theme", "matches gtk4");
}

Test(theme, qt5_with_qt5ct)
{
	play_on_sway("qt_matches qt5 qt5ct");
}

Test(theme, qt5_with_gtks_theme)
{
	play_on_sway("qt_matches qt5 gtk3");
}

Test(theme, qt5_with_kdes_theme)
{
	play_on_sway("qt_matches qt5 kde");
}

Test(theme, qt6_with_qt6ct)
{
	play_on_sway("qt_matches qt6 qt6ct");
}

Test(theme, text_is_typed_through_ibus)
{
	desktop_start_session_bus("");
	play_on_sway("types_through_ibus");
}
