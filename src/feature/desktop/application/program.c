/* The program behind an application's command. */
#include <errno.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "feature/desktop/application/application.h"
#include "probe/resolve.h"
#include "probe/wrappers.h"

enum {
	LONGEST_FORWARDER = 16 << 10
};

struct host_path application_find_program(struct facts *facts, const char *name)
{
	const char *search = facts_variable(facts, "PATH");
	const text_list directories =
		text_split(&facts->arena, search ? search : "/usr/bin:/bin", ":");

	LIST_EACH(directory, directories) {
		AUTO_ARENA struct arena scratch = {0};
		const struct host_path found = resolve_program(facts, *directory, name);

		if (!found.error && (!strstr(found.path, WRAPPER_DIRECTORY) ||
				     !wrapper_read_marked(&scratch, found.path)))
			return found;
	}
	return (struct host_path){.error = ENOENT};
}

int application_check_packaging(struct arena *arena, const char *name,
				const struct host_path *program, struct error *err)
{
	if (program->error)
		return 0;

	/* A snap's command is a link to snap. Ubuntu's firefox is a script that runs that link. */
	const char *text = resolve_read(arena, program, LONGEST_FORWARDER, NULL);
	const char *script = text && text_after(text, "#!") ? text : "";

	if (text_equal(path_name(program->path), "snap") || strstr(script, "exec /snap/bin/")) {
		error_set(
			err, ENOTSUP,
			"%s is a snap, which only snapd can start, with privileges that no sandbox has",
			name);
		return error_remedy(err, "install it from a .deb or an archive instead");
	}
	if (text_equal(path_name(program->path), "flatpak") || strstr(script, "flatpak run ")) {
		error_set(err, ENOTSUP, "%s runs in a sandbox of Flatpak's", name);
		return error_remedy(
			err,
			"limit it with flatpak override, or install it from a .deb or an archive");
	}
	return 0;
}
