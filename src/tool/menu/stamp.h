/*
 * The files that launchers consist of. Each has a stamp: comments that say whose it is and hold a
 * digest of the rest, by which an edit shows.
 */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

struct stamped_file {
	const char *profile;
	const char *path;
	bool is_edited;
};

typedef LIST(struct stamped_file) stamped_list;

/* All of the file called NAME: FIRST_LINE, the stamp, and the REST. */
const char *stamp_text(struct arena *arena, const char *profile, const char *name,
		       const char *first_line, const char *rest);

/* Adds those in DIRECTORY to FILES. A copy under another name is the user's, and is left out. */
void stamp_find(struct arena *arena, const char *directory, stamped_list *files);

/* TEXT as a word of a shell script. */
const char *stamp_shell_word(struct arena *arena, const char *text);
/* The same for the Exec of a bus service, which is escaped again as a value. */
const char *stamp_service_word(struct arena *arena, const char *text);
