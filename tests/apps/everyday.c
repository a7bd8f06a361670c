/* Applications that have no profile, on both kinds of desktop. See tests/scenarios/everyday. */
#include "harness/desktop.h"

ROOT_SUITE(everyday);

static void live_in(const char *application, const char *desktop)
{
	world_allow_more_time(5);
	desktop_start_x11();
	desktop_start_pulseaudio("");
	scenario("everyday", format("%s %s", application, desktop));
}

#define ON_BOTH(name, application)                                                                 \
	Test(everyday, name##_on_wayland)                                                          \
	{                                                                                          \
		live_in(application, "wayland");                                                   \
	}                                                                                          \
	Test(everyday, name##_on_x11)                                                              \
	{                                                                                          \
		live_in(application, "x11");                                                       \
	}

ON_BOTH(mousepad, "mousepad")
ON_BOTH(gnome_text_editor, "gnome-text-editor")
ON_BOTH(featherpad, "featherpad")
ON_BOTH(keepassxc, "keepassxc")
ON_BOTH(inkscape, "inkscape")
ON_BOTH(gimp, "gimp")
ON_BOTH(audacity, "audacity")
ON_BOTH(vlc, "vlc")
ON_BOTH(jedit, "jedit")
ON_BOTH(supertux, "supertux2")
