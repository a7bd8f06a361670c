/* Turns an application's desktop entry into one that starts it through a launcher. */
#pragma once

#include "feature/desktop/application/installed.h"

/* How a launcher runs the application. */
struct entry_route {
	const char *profile;
	const text_list *command; /* The profile's. */
	const char *start;	  /* The start of each Exec value, escaped. */
};

enum entry_role {
	ENTRY_BESIDE,  /* It shows in the menu beside the application's own, so its name differs. */
	ENTRY_HANDLER, /* It opens files and links, and leaves the menu to the next one. */
	ENTRY_MENU,    /* It stands in for the application's own, but for the file types. */
	ENTRY_SIBLING, /* It stands in for another entry of the same program. */
};

/* WORD as an argument in an Exec value. */
const char *entry_quote(struct arena *arena, const char *word);

/* Whether OTHER starts the same application as OWN, the entry that the profile names. */
bool entry_is_sibling(struct arena *arena, const struct entry_route *route, const key_file *own,
		      const key_file *other);

/* What follows the line of ENTRY_GROUP. REMARKS gets the actions that had to be left out. */
const char *entry_rewrite(struct arena *arena, const struct entry_route *route,
			  const key_file *entry, enum entry_role role, text_list *remarks);
