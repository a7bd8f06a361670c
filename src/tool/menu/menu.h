/*
 * A profile's launcher: scripts on PATH, desktop entries and bus services. Files that fortify did
 * not write are never touched. REMARKS get what the user should know.
 */
#pragma once

#include "tool/menu/stamp.h"

/*
 * APP is a profile, an installed desktop entry or a command; one without a profile gets one. Unless
 * it may OVERWRITE them, it fails if a file has been edited.
 */
int menu_add(struct arena *arena, const char *app, bool overwrite, text_list *remarks,
	     struct error *err);
int menu_remove(struct arena *arena, const char *app, text_list *remarks, struct error *err);

/* The files of all launchers: first the scripts. */
stamped_list menu_list(struct arena *arena);
