/* The document portal's file system. */
#include <fnmatch.h>
#include <unistd.h>

#include "base/path.h"
#include "feature/desktop/bus/bus.h"
#include "probe/resolve.h"
#include "probe/system.h"

static void find_handler_lists(struct facts *facts)
{
	static const char *const directories[] = {"/etc/xdg", "/usr/local/share/applications",
						  "/usr/share/applications"};

	for (size_t i = 0; i < COUNT_OF(directories); i++) {
		const struct host_path directory = resolve_path(&facts->arena, directories[i]);
		const text_list names =
			directory.error || !probe_system_has_links(facts, &directory)
				? (text_list){0}
				: probe_list(facts, directories[i], "");

		LIST_EACH(name, names)
			if (fnmatch("@(mimeinfo.cache|defaults.list|*mimeapps.list)", *name,
				    FNM_EXTMATCH) == 0)
				LIST_ADD(&facts->arena, portal_facts_to_fill(facts)->handler_lists,
					 path_join(&facts->arena, directories[i], *name));
	}
}

bool probe_bus_service(struct facts *facts, const char *name)
{
	const text_list directories = probe_data_directories(facts);

	LIST_EACH(directory, directories)
		if (access(arena_format(&facts->arena, "%s/dbus-1/services/%s.service", *directory,
					name),
			   F_OK) == 0)
			return true;
	return false;
}

void probe_portal(struct facts *facts)
{
	struct portal_facts *portal = portal_facts_to_fill(facts);
	struct arena *arena = &facts->arena;

	*portal =
		(struct portal_facts){.mount = path_clean(arena, probe_runtime_path(facts, "doc"))};
	portal->documents = resolve_path(arena, path_join(arena, portal->mount, "by-app"));
	if (portal->documents.error)
		portal->is_installed = probe_bus_service(facts, "org.freedesktop.portal.Documents");
	else
		find_handler_lists(facts);
}
