/* The desktop entries that applications have installed. Those of launchers are not among them. */
#pragma once

#include "feature/desktop/key_file.h"
#include "plan/facts.h"

#define ENTRY_GROUP "Desktop Entry"

struct installed_entry {
	const char *name;
	const char *path;
	key_file keys;
	int error; /* Why it could not be read. */
};

typedef LIST(struct installed_entry) installed_list;

/* Of several with one name, the one that the desktop would use. */
installed_list installed_entries(struct arena *arena, struct facts *facts);

/* Fails unless it can be read, and starts a program. */
int installed_check(const struct installed_entry *entry, struct error *err);

/* The program of GROUP's Exec and its arguments, without an `env NAME=VALUE` before them. */
text_list installed_exec_words(struct arena *arena, const key_file *entry, const char *group);
/* Each such NAME=VALUE of the entry's own Exec. */
text_list installed_variables(struct arena *arena, const struct installed_entry *entry);

/* Of those of the entry itself, the ones up to the last that is neither an option nor a file's
 * place: "vlc", but "java -jar /opt/editor.jar". */
text_list installed_command(struct arena *arena, const struct installed_entry *entry);

bool installed_is_in_menu(const struct installed_entry *entry);

/* NAME without its ".desktop". */
const char *installed_stem(struct arena *arena, const char *name);

/* The main one among the entries whose whole command is PROGRAM, or NULL. */
const struct installed_entry *installed_find_for(struct facts *facts,
						 const installed_list *installed,
						 const struct host_path *program);
