/*
 * The caller's choices of appearance in GSettings. They reach the sandbox as the defaults in a copy
 * of the compiled schemas, so it needs no dconf, and keeps its own settings as it would anyway.
 * The keyfile backend has defaults too, but only in /etc/glib-2.0. To make room there would take a
 * mount for each name in /etc, and what the host later replaces in /etc would no longer show.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/desktop/key_file.h"
#include "feature/desktop/theme/gvdb.h"
#include "feature/desktop/theme/theme.h"

enum {
	LARGEST_DATABASE = 64 << 20,
	LONGEST_TEXT = 1024,
};

/* Only their keys that hold one text, number or switch are passed on. */
static const char *const schemas[] = {
	"org.gnome.desktop.interface",	       "org.gnome.desktop.a11y.interface",
	"org.gnome.desktop.peripherals.mouse", "org.gnome.desktop.sound",
	"org.gnome.desktop.wm.preferences",    "org.gnome.settings-daemon.plugins.xsettings",
};

/* Where the caller's programs find their settings. */
struct backend {
	struct arena *arena;
	LIST(struct gvdb_table) databases;
	key_file keys;
};

static struct bytes read_file(struct arena *arena, const char *path)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat status;
	size_t size = 0;

	if (fd < 0 || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
		return (struct bytes){.start = ""};

	const char *bytes = fd_read_all(arena, fd, LARGEST_DATABASE, &size);

	return bytes ? (struct bytes){.start = bytes, .size = size} : (struct bytes){.start = ""};
}

/* A profile of dconf's lists its databases; the first that has a key decides. */
static void open_dconf(struct backend *backend, struct facts *facts)
{
	struct arena *arena = backend->arena;
	const char *name = facts_nonempty_variable(facts, "DCONF_PROFILE");
	const char *profile = read_file(arena, path_absolute(arena, name ? name : "user",
							     "/etc/dconf/profile", "/"))
				      .start;
	const text_list lines = text_split(arena, *profile ? profile : "user-db:user", " \t\r\n");

	LIST_EACH(line, lines) {
		const char *user = text_after(*line, "user-db:");
		const char *system = text_after(*line, "system-db:");
		const char *path =
			user	 ? probe_config_path(facts, path_join(arena, "dconf", user)).path
			: system ? path_join(arena, "/etc/dconf/db", system)
				 : text_after(*line, "file-db:");

		if (path)
			LIST_ADD(arena, backend->databases, gvdb_root(read_file(arena, path)));
	}
}

#define COPY_OF(arena, variable)                                                                   \
	((struct bytes){arena_copy(arena, &(variable), sizeof(variable)), sizeof(variable)})

/* As GLib writes it: 'text', true, 24, uint32 2, 1.25. */
static struct bytes parse_value(struct arena *arena, const char *text, char type)
{
	const size_t length = strlen(text);
	const char *digits = text_after(text, "uint32 ") ? text_after(text, "uint32 ") : text;
	const char truth = text_equal(text, "true") ? 1 : 0;
	const uint32_t whole = (uint32_t)strtoll(digits, NULL, 10);
	const double fraction = strtod(digits, NULL);

	if (type == 's' && length >= 2 && strchr("'\"", text[0]) && text[length - 1] == text[0])
		return (struct bytes){.start = arena_copy(arena, text + 1, length - 2),
				      .size = length - 1};
	if (type == 'b' && (truth || text_equal(text, "false")))
		return COPY_OF(arena, truth);
	if (!strchr("iud", type) || !*digits || !strchr("-" TEXT_DIGITS, *digits))
		return (struct bytes){0};
	return type == 'd' ? COPY_OF(arena, fraction) : COPY_OF(arena, whole);
}

/* Empty if the caller has made no choice. DIRECTORY starts and ends with a slash. */
static struct bytes find_choice(const struct backend *backend, const char *directory,
				const char *key, char type)
{
	struct arena *arena = backend->arena;
	const char *path = arena_format(arena, "%s%s", directory, key);
	const char *text = key_file_get(
		&backend->keys, arena_copy(arena, directory + 1, strlen(directory) - 2), key);

	LIST_EACH(database, backend->databases) {
		const struct gvdb_value value =
			gvdb_get(arena, database, gvdb_find(database, path));

		if (value.type && value.type[0] == type && !value.type[1])
			return value.data;
	}
	return text ? parse_value(arena, text, type) : (struct bytes){0};
}

/*
 * In a schema, a key is a tuple of its default and of remarks on it. Of those, an enumeration's
 * list of names has to stay. A tuple ends with the ends of its members, the first one's last.
 */
static struct gvdb_value with_names(struct arena *arena, struct gvdb_value key, struct bytes choice)
{
	const size_t width = key.data.size > UINT8_MAX ? 2 : 1;
	const size_t start = (strnlen(key.data.start, key.data.size) + 4) / 4 * 4;
	size_t end = key.data.size - width;

	if (key.data.size > UINT16_MAX / 2 || start + 2 * width > key.data.size)
		return (struct gvdb_value){0};
	if (!text_equal(key.type, "(s(yau))")) {
		const unsigned char *second = (const unsigned char *)key.data.start + end - width;

		end = second[0] + (width == 2 ? (size_t)second[1] << 8 : 0);
	}
	/* Each name follows a byte 0xff. */
	if (end < start || end > key.data.size ||
	    !memmem(key.data.start + start, end - start,
		    arena_format(arena, "\xff%s", choice.start), choice.size + 1))
		return (struct gvdb_value){0};

	size_t size = (choice.size + 3) / 4 * 4;
	unsigned char *tuple =
		memcpy(arena_alloc(arena, size + end - start + 2), choice.start, choice.size);

	memcpy(tuple + size, key.data.start + start, end - start);
	size += end - start;
	tuple[size++] = (unsigned char)choice.size;
	if (size > UINT8_MAX)
		tuple[size++] = (unsigned char)(choice.size >> 8);
	return (struct gvdb_value){.type = "(s(yau))",
				   .data = {.start = (const char *)tuple, .size = size}};
}

/* KEY with the caller's choice as its default. It has no type if there is nothing to change. */
static struct gvdb_value apply_choice(const struct backend *backend, const char *directory,
				      const char *name, struct gvdb_value key)
{
	if (!key.type || key.type[0] != '(' || !key.type[1] || !strchr("sbiud", key.type[1]))
		return (struct gvdb_value){0};

	const char type = key.type[1];
	const struct bytes choice = find_choice(backend, directory, name, type);

	if (choice.size == 0 || choice.size > LONGEST_TEXT ||
	    (type == 's' && strnlen(choice.start, choice.size) != choice.size - 1))
		return (struct gvdb_value){0};
	if (text_after(key.type, "(s(yau)"))
		return with_names(backend->arena, key, choice);
	return (struct gvdb_value){.type = arena_format(backend->arena, "(%c)", type),
				   .data = choice};
}

static struct gvdb_table find_schemas(struct arena *arena, struct facts *facts)
{
	const text_list directories = probe_data_directories(facts);

	LIST_EACH(directory, directories) {
		const struct gvdb_table root = gvdb_root(read_file(
			arena, path_join(arena, *directory, "glib-2.0/schemas/gschemas.compiled")));

		if (gvdb_find(&root, schemas[0]) >= 0)
			return root;
	}
	return (struct gvdb_table){0};
}

void probe_gsettings(struct facts *facts)
{
	AUTO_ARENA struct arena arena = {0};
	struct backend backend = {.arena = &arena};
	LIST(struct gvdb_change) changes = {0};
	const struct gvdb_table root = find_schemas(&arena, facts);

	if (text_equal(facts_variable(facts, "GSETTINGS_BACKEND"), "keyfile"))
		backend.keys = key_file_parse(
			&arena,
			read_file(&arena,
				  probe_config_path(facts, "glib-2.0/settings/keyfile").path)
				.start);
	else
		open_dconf(&backend, facts);
	for (size_t i = 0; i < COUNT_OF(schemas); i++) {
		const struct gvdb_table keys = gvdb_subtable(&root, gvdb_find(&root, schemas[i]));
		const struct gvdb_value path = gvdb_get(&arena, &keys, gvdb_find(&keys, ".path"));
		const char *directory =
			path.type ? arena_copy(&arena, path.data.start, path.data.size) : "";

		for (int64_t item = 0; strlen(directory) > 1 && (size_t)item < keys.item_count;
		     item++) {
			const struct gvdb_value value =
				apply_choice(&backend, directory, gvdb_name(&arena, &keys, item),
					     gvdb_get(&arena, &keys, item));

			if (value.type)
				LIST_ADD(&arena, changes,
					 (struct gvdb_change){
						 .table = keys, .item = item, .value = value});
		}
	}
	if (changes.count == 0)
		return;

	const struct bytes amended =
		gvdb_amend(&facts->arena, root.file, changes.items, changes.count);

	theme_facts_to_fill(facts)->schemas = amended.start;
	theme_facts_to_fill(facts)->schemas_size = amended.size;
}
