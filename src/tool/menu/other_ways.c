/* How else an application is started, beside its command and its desktop entries. */
#include <fcntl.h>
#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/desktop/application/application.h"
#include "feature/desktop/application/installed.h"
#include "feature/desktop/desktop.h"
#include "probe/resolve.h"
#include "tool/menu/wanted.h"

#define SERVICE_GROUP "D-BUS Service"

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

/*
 * The commands on PATH that lead to one of the PROGRAMS, which are real paths: links such as
 * soffice, and short scripts that pass their arguments on, such as lowriter. Sorted.
 */
static text_list find_commands(struct facts *facts, const text_list *programs)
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

static void take_over_commands(struct menu *menu, const text_list *programs)
{
	struct arena *arena = menu->arena;
	const text_list commands = find_commands(menu->facts, programs);
	text_list taken = {0};

	LIST_EACH(command, commands) {
		if (text_equal(*command, menu->route.profile) || **command == '-' ||
		    !menu_may_stand_in(menu, menu->scripts, *command))
			continue;
		menu_want_script(menu, *command,
				 arena_format(arena, "exec --profile %s -- %s", menu->route.profile,
					      stamp_shell_word(arena, *command)));
		LIST_ADD(arena, taken, *command);
	}
	if (taken.count > 0)
		REMARK(menu, "its other commands use the sandbox too: %s",
		       text_join(arena, &taken, ", "));
}

/* WORDS are those of its Exec. */
static void take_over_service(struct menu *menu, const char *file, const char *name,
			      const text_list *words)
{
	struct arena *arena = menu->arena;
	text_list exec = {0};

	LIST_ADD(arena, exec, stamp_service_word(arena, menu->wrapper));
	LIST_ADD(arena, exec, FROM_ENTRY);
	for (size_t i = 1; i < words->count; i++)
		LIST_ADD(arena, exec, stamp_service_word(arena, words->items[i]));
	if (menu_may_stand_in(menu, menu->services, file))
		menu_want(menu, menu->services, file, "[" SERVICE_GROUP "]",
			  arena_format(arena, "Name=%s\nExec=%s\n", name,
				       text_join(arena, &exec, " ")));
}

/* Otherwise a call to the application's bus name would start it outside, even one from inside. */
static void take_over_services(struct menu *menu, const text_list *programs)
{
	struct arena *arena = menu->arena;
	const text_list directories = probe_data_directories(menu->facts);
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
			const text_list words = installed_exec_words(arena, &keys, SERVICE_GROUP);

			if (!name || text_find(&seen, name) || words.count == 0 ||
			    !is_among(menu->facts, words.items[0], programs))
				continue;
			LIST_ADD(arena, seen, name);
			take_over_service(menu, *file, name, &words);
		}
	}
}

/* Adds the real path of COMMAND's program, unless that only interprets one, as java does. */
static void add_program(struct menu *menu, const text_list *command, text_list *programs)
{
	for (size_t i = 1; i < command->count; i++)
		if (command->items[i][0] != '-')
			return;

	const char *path = command->count > 0
				   ? application_find_program(menu->facts, command->items[0]).path
				   : NULL;

	if (path)
		LIST_ADD(menu->arena, *programs, path);
}

void menu_want_other_ways(struct menu *menu, const struct installed_entry *own)
{
	const text_list command = installed_command(menu->arena, own);
	text_list programs = {0};

	add_program(menu, menu->route.command, &programs);
	add_program(menu, &command, &programs);
	take_over_commands(menu, &programs);
	take_over_services(menu, &programs);
}
