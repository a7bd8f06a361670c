#include "tool/menu/dialogs.h"

#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "feature/desktop/application/application.h"
#include "feature/desktop/desktop.h"
#include "probe/resolve.h"

enum {
	LARGEST_PROGRAM = 256 << 20
};

static bool exists(const char *pattern)
{
	glob_t found;
	const bool is_found = glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &found) == 0;

	globfree(&found);
	return is_found;
}

static bool has_portal(struct facts *facts)
{
	const text_list directories = probe_data_directories(facts);

	LIST_EACH(directory, directories)
		if (access(path_join(&facts->arena, *directory,
				     "dbus-1/services/org.freedesktop.portal.Desktop.service"),
			   F_OK) == 0)
			return true;
	return false;
}

void dialogs_advise(struct arena *arena, struct facts *facts, const char *command,
		    text_list *remarks)
{
	AUTO_ARENA struct arena scratch = {0};
	const struct host_path program = application_find_program(facts, command);
	size_t size = 0;
	const char *bytes = resolve_read(&scratch, &program, LARGEST_PROGRAM, &size);
	text_list missing = {0};

	if (!has_portal(facts))
		LIST_ADD(arena, missing, "xdg-desktop-portal xdg-desktop-portal-gtk");
	for (int qt = 5; bytes && qt <= 6; qt++) {
		const char *library = arena_format(arena, "libQt%dCore.so", qt);
		const char *plugin = arena_format(
			arena,
			"/usr/lib{,64,/*}/qt{%d,}/plugins/platformthemes/libqxdgdesktopportal.so",
			qt);

		if (memmem(bytes, size, library, strlen(library)) && !exists(plugin))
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
