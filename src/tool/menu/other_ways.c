#include "tool/menu/other_ways.h"

#include <fcntl.h>
#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/desktop/application/application.h"
#include "feature/desktop/application/installed.h"
#include "feature/desktop/desktop.h"
#include "probe/resolve.h"

enum {
	/* A longer script has work of its own. */
	LONGEST_FORWARDER = 512,
	LARGEST_SERVICE = 64 << 10,
};

static bool is_among(struct facts *facts, const char *command, const text_list *programs)
{
	const struct host_path program = application_find_program(facts, command);

	return !program.error && text_find(programs, program.path);
}

/* Its last line is `[exec] PROGRAM ... "$@"`. */
static bool forwards(struct facts *facts, const struct host_path *file, const text_list *programs)
{
	AUTO_ARENA struct arena arena = {0};
	const char *text = resolve_read(&arena, file, LONGEST_FORWARDER, NULL);

	if (!text || !text_after(text, "#!"))
		return false;

	const text_list lines = text_split(&arena, text, "\n");
	const text_list words = text_split(&arena, lines.items[lines.count - 1], " \t\"");

	return words.count >= 2 && text_find(&words, "$@") &&
	       is_among(facts, words.items[text_equal(words.items[0], "exec")], programs);
}

text_list other_ways_commands(struct facts *facts, const text_list *programs)
{
	struct arena *arena = &facts->arena;
	const char *search = facts_variable(facts, "PATH");
	const text_list directories = text_split(arena, search ? search : "/usr/bin:/bin", ":");
	text_list commands = {0};

	LIST_EACH(directory, directories) {
		const text_list names = **directory == '/'
						? fd_list_directory(arena, AT_FDCWD, *directory, "")
						: (text_list){0};

		LIST_EACH(name, names) {
			const struct host_path file = application_find_program(facts, *name);

			if (!file.error && !text_find(&commands, *name) &&
			    (text_find(programs, file.path) || forwards(facts, &file, programs)))
				LIST_ADD(arena, commands, *name);
		}
	}
	text_sort(&commands);
	return commands;
}

bus_service_list other_ways_services(struct facts *facts, const text_list *programs)
{
	struct arena *arena = &facts->arena;
	const text_list directories = probe_data_directories(facts);
	bus_service_list services = {0};
	text_list seen = {0};

	LIST_EACH(directory, directories) {
		const char *folder = path_join(arena, *directory, "dbus-1/services");
		const text_list files = fd_list_directory(arena, AT_FDCWD, folder, "");

		LIST_EACH(file, files) {
			const struct host_path found =
				resolve_path(arena, path_join(arena, folder, *file));
			const char *text = resolve_read(arena, &found, LARGEST_SERVICE, NULL);
			const key_file keys = key_file_parse(arena, text ? text : "");
			const char *name = key_file_get(&keys, SERVICE_GROUP, "Name");
			text_list words = installed_exec_words(arena, &keys, SERVICE_GROUP);

			if (!name || text_find(&seen, name) || words.count == 0 ||
			    !is_among(facts, words.items[0], programs))
				continue;
			words.items++;
			words.count--;
			LIST_ADD(arena, seen, name);
			LIST_ADD(arena, services,
				 (struct bus_service){
					 .file = *file, .name = name, .arguments = words});
		}
	}
	return services;
}
