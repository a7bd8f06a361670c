/* The desktop's files: an application's entry, and GSettings' databases. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/desktop/application/names.h"
#include "feature/desktop/theme/theme.h"
#include "feature/documents/documents.h"
#include "fuzz/fuzz.h"
#include "ops/directory.h"
#include "probe/probe.h"
#include "tool/menu/entry.h"

void fuzz_entry(const struct input *input)
{
	const text_list command = text_split(input->arena, "viewer --gui", " ");
	const struct entry_route route = {
		.profile = "viewer", .command = &command, .start = "/wrapper"};
	const key_file entry = key_file_parse(input->arena, input->bytes);
	text_list remarks = {0};
	const key_file made = key_file_parse(
		input->arena, entry_rewrite(input->arena, &route, &entry, ENTRY_BESIDE, &remarks));

	names_in_program(input->arena, "viewer", input->bytes, input->size);
	entry_is_sibling(input->arena, &route, &entry, &entry);
	LIST_EACH(line, made)
		if (text_equal(line->key, "DBusActivatable") ||
		    (text_equal(line->key, "Exec") && !text_after(line->value, route.start)))
			abort();
}

static void put(struct arena *arena, const char *path, const char *bytes, size_t size)
{
	struct error err;

	if (directory_make(path_parent(arena, path), &err) < 0)
		abort();

	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	if (fd < 0 || fd_write_all(fd, bytes, size) < 0)
		abort();
}

/* The input serves as the schemas, and as dconf's database. */
void fuzz_gsettings(const struct input *input)
{
	static const char choices[] = "[a]\nname='second'\nsize=2\n";
	static const char *const backends[] = {"GSETTINGS_BACKEND=keyfile",
					       "GSETTINGS_BACKEND=dconf"};

	put(input->arena, "/tmp/glib-2.0/schemas/gschemas.compiled", input->bytes, input->size);
	put(input->arena, "/tmp/dconf/user", input->bytes, input->size);
	put(input->arena, "/tmp/glib-2.0/settings/keyfile", choices, strlen(choices));
	for (size_t i = 0; i < COUNT_OF(backends); i++) {
		const char *variables[] = {"XDG_DATA_DIRS=/tmp", "XDG_CONFIG_HOME=/tmp",
					   backends[i], NULL};
		AUTO_FACTS struct facts facts = {
			.caller = {.home = "/tmp", .environment = (char *const *)variables}};

		probe_gsettings(&facts);
	}
}

void fuzz_playlist(const struct input *input)
{
	const text_list extensions = text_split(input->arena, "m3u pls cue xspf", " ");

	LIST_EACH(extension, extensions) {
		const text_list entries = playlist_parse(input->arena, *extension, input->bytes);

		LIST_EACH(entry, entries)
			if (!*entry)
				abort();
	}
}
