/* --tray, with Qt 5 and Qt 6 applications and sway's panel. */
#include "harness/desktop.h"

SUITE(tray);

#define ICONS                                                                                      \
	"gdbus call -e -d org.kde.StatusNotifierWatcher -o /StatusNotifierWatcher "                \
	"-m org.freedesktop.DBus.Properties.Get org.kde.StatusNotifierWatcher "                    \
	"RegisteredStatusNotifierItems | grep -oP '(org.kde.StatusNotifierItem-|:)[0-9.-]+'"
/* As the panel learns it, through the proxy. */
#define TITLES                                                                                     \
	"for icon in $(" ICONS "); do gdbus call -e -d $icon -o /StatusNotifierItem "              \
	"-m org.freedesktop.DBus.Properties.Get org.kde.StatusNotifierItem Id; done | sort"

Test(tray, three_qt_applications_show_their_icons_at_once)
{
	desktop_start_session_bus("");
	desktop_start_newer_sway();
	succeeds("printf 'bar {\\nswaybar_command swaybar\\n}\\n' >>$T/sway.conf; swaymsg reload\n"
		 " gdbus wait -t 10 -e org.kde.StatusNotifierWatcher");
	succeeds(
		"mkdir -p ~/.config/feathernotes; printf '[window]\\nhasTray=true\\n' >~/.config/feathernotes/fn.conf");
	background(
		"notes",
		"exec fortify exec --wayland --tray --id org.feathernotes.FeatherNotes --rw ~/.config feathernotes");
	background("clips", "exec fortify exec --wayland --tray sh -c 'uname; qlipper; exit'");
	background("qt6", "exec " EXEC "--wayland --tray desktop.py show_qt6_tray_icon six");
	eventually("[ $(" ICONS " | wc -l) = 3 ]");
	prints(TITLES, "(<'FeatherNotes'>,)\n(<'qlipper'>,)\n(<'six'>,)");
}
