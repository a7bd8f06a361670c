#include "tool/menu/dialogs.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/text.h"
#include "feature/desktop/application/application.h"
#include "feature/desktop/bus/bus.h"
#include "probe/resolve.h"

#define QT_PLUGIN "plugins/platformthemes/libqxdgdesktopportal.so"

enum {
	LARGEST_PROGRAM = 256 << 20
};

/* Beneath /usr/lib, /usr/lib64, or one such as /usr/lib/x86_64-linux-gnu. */
static bool has_qt_plugin(struct arena *arena, int qt)
{
	text_list folders = fd_list_directory(arena, AT_FDCWD, "/usr/lib", "");

	LIST_ADD(arena, folders, ".");
	LIST_ADD(arena, folders, "../lib64");
	LIST_EACH(folder, folders)
		if (access(arena_format(arena, "/usr/lib/%s/qt%d/" QT_PLUGIN, *folder, qt), F_OK) ==
		    0)
			return true;
	return access("/usr/lib/qt/" QT_PLUGIN, F_OK) == 0 && qt == 5;
}

void dialogs_advise(struct arena *arena, struct facts *facts, const char *command,
		    text_list *remarks)
{
	AUTO_ARENA struct arena scratch = {0};
	const struct host_path program = application_find_program(facts, command);
	size_t size = 0;
	const char *bytes = resolve_read(&scratch, &program, LARGEST_PROGRAM, &size);
	text_list missing = {0};

	if (!probe_bus_service(facts, "org.freedesktop.portal.Desktop"))
		LIST_ADD(arena, missing, "xdg-desktop-portal xdg-desktop-portal-gtk");
	for (int qt = 5; bytes && qt <= 6; qt++) {
		const char *library = arena_format(arena, "libQt%dCore.so", qt);

		if (memmem(bytes, size, library, strlen(library)) && !has_qt_plugin(&scratch, qt))
			LIST_ADD(arena, missing,
				 arena_format(arena, "qt%d-xdgdesktopportal-platformtheme", qt));
	}
	if (missing.count > 0)
		LIST_ADD(
			arena, *remarks,
			arena_format(
				arena,
				"its Open and Save dialogs will see only its own home; for your desktop's: apt install %s",
				text_join(arena, &missing, " ")));
}
