/* The services of the caller's session bus. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "feature/desktop/bus/send.h"
#include "policy/bus.h"
#include "tool/learn/lesson.h"

/* Every sandbox has these; or they hold credentials, run programs or reach files; or an option is
 * the way to them. */
#define NOT_OFFERED                                                                                \
	"@(org.freedesktop.@(DBus|Notifications|portal.*|impl.*|secrets|systemd1|Flatpak*|IBus*|"  \
	"PackageKit|Tracker*|LocalSearch*)|org.gnome.@(keyring*|SessionManager|Shell*|Terminal|"   \
	"Console|Mutter*)|org.kde.@(kwallet*|klauncher*|konsole*|KWin|StatusNotifier*)|"           \
	"org.keepassxc*|ca.desrt.dconf|org.gtk.vfs.*|org.a11y.*)"

text_list bus_names_list(struct arena *arena)
{
	text_list words = {0};
	text_list names = {0};
	struct error ignored;

	dbus_ask_bus(arena, "ListNames", NULL, &words);
	dbus_ask_bus(arena, "ListActivatableNames", NULL, &words);
	LIST_EACH(word, words)
		if (**word != ':' && strchr(*word, '.') && bus_check_name(*word, &ignored) == 0 &&
		    fnmatch(NOT_OFFERED, *word, FNM_EXTMATCH) != 0)
			text_add_new(arena, &names, *word);
	return names;
}

text_list bus_names_called(struct arena *arena, const text_list *names, const text_list *callees)
{
	text_list called = {0};
	bool has_unique = false;

	LIST_EACH(callee, *callees)
		has_unique |= **callee == ':';
	LIST_EACH(name, *names) {
		text_list owner = {0};

		if (has_unique)
			dbus_ask_bus(arena, "GetNameOwner", arena_format(arena, "string:%s", *name),
				     &owner);
		if (text_find(callees, *name) ||
		    (owner.count == 1 && text_find(callees, owner.items[0])))
			LIST_ADD(arena, called, *name);
	}
	return called;
}
