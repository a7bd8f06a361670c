#include "tool/menu/defaults.h"

#include <fcntl.h>
#include <string.h>
#include <strings.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/desktop/desktop.h"
#include "probe/probe.h"

enum {
	LARGEST_LIST = 16 << 20
};

static text_list types_of(struct arena *arena, const struct installed_entry *entry)
{
	return text_split(arena, key_file_get(&entry->keys, ENTRY_GROUP, "MimeType"), ";");
}

static bool is_there(const installed_list *installed, const char *name)
{
	LIST_EACH(entry, *installed)
		if (text_equal(entry->name, name))
			return true;
	return text_after(name, "fortify-");
}

/* mimeapps.list, or such as gnome-mimeapps.list on that desktop. */
static bool counts(struct arena *arena, const struct facts *facts, const char *name)
{
	const text_list desktops =
		text_split(arena, facts_variable(facts, "XDG_CURRENT_DESKTOP"), ":");

	LIST_EACH(desktop, desktops)
		if (strcasecmp(name, arena_format(arena, "%s-mimeapps.list", *desktop)) == 0)
			return true;
	return text_equal(name, "mimeapps.list");
}

static void add_chosen(struct arena *arena, const char *path, const installed_list *installed,
		       text_list *types)
{
	const char *text = fd_read_file(arena, path, LARGEST_LIST, NULL);
	const key_file file = key_file_parse(arena, text ? text : "");

	LIST_EACH(line, file) {
		const text_list names = text_split(arena, line->value, ";");

		LIST_EACH(name, names)
			if (text_equal(line->group, "Default Applications") &&
			    is_there(installed, *name))
				LIST_ADD(arena, *types, line->key);
	}
}

static text_list find_chosen(struct arena *arena, struct facts *facts,
			     const installed_list *installed)
{
	const char *config = facts_nonempty_variable(facts, "XDG_CONFIG_DIRS");
	const text_list data = probe_data_directories(facts);
	text_list directories = text_split(arena, config ? config : "/etc/xdg", ":");
	text_list types = {0};

	LIST_ADD(arena, directories, probe_config_path(facts, "").path);
	LIST_ADD(arena, directories, probe_data_path(facts, "applications").path);
	LIST_EACH(directory, data)
		LIST_ADD(arena, directories, path_join(arena, *directory, "applications"));
	LIST_EACH(directory, directories) {
		const text_list names = fd_list_directory(arena, AT_FDCWD, *directory, "");

		LIST_EACH(name, names)
			if (counts(arena, facts, *name))
				add_chosen(arena, path_join(arena, *directory, *name), installed,
					   &types);
	}
	return types;
}

void defaults_tell_changes(struct arena *arena, struct facts *facts,
			   const installed_list *installed, const text_list *ours,
			   text_list *remarks)
{
	text_list settled = find_chosen(arena, facts, installed);
	text_list offered = {0};

	LIST_EACH(entry, *installed) {
		const text_list types =
			text_find(ours, entry->name) ? types_of(arena, entry) : (text_list){0};

		LIST_EACH(type, types)
			LIST_ADD(arena, offered, *type);
	}
	/* Until now, the first entry with a type has opened it. */
	LIST_EACH(entry, *installed) {
		const text_list types = types_of(arena, entry);
		text_list lost = {0};

		LIST_EACH(type, types) {
			if (!text_find(&offered, *type) || text_find(&settled, *type))
				continue;
			LIST_ADD(arena, settled, *type);
			LIST_ADD(arena, lost, *type);
		}
		if (lost.count > 0 && !text_find(ours, entry->name))
			LIST_ADD(
				arena, *remarks,
				arena_format(
					arena,
					"types that have no default may now open in it too; to keep them as they were: xdg-mime default %s %s",
					text_quote(arena, entry->name),
					text_quote_all(arena, &lost)));
	}
}
