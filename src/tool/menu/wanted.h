/* The files that a launcher should have. Choosing them changes nothing. */
#pragma once

#include "feature/desktop/application/installed.h"
#include "policy/policy.h"
#include "tool/menu/entry.h"
#include "tool/menu/stamp.h"

/* By this first argument, a desktop entry tells its script that no one reads standard error. */
#define FROM_ENTRY "--fortify-notify"

struct new_file {
	const char *path;
	const char *text;
	mode_t mode;
};

struct menu {
	struct arena *arena;
	struct facts *facts;
	const char *scripts, *entries, *services; /* The three directories. */
	stamped_list present;			  /* The files of every launcher. */

	struct entry_route route;
	const char *fortify, *wrapper, *entry_name;
	LIST(struct new_file) wanted;
	text_list taken_over; /* The names of applications' entries that are among those. */
	text_list *remarks;
};

#define REMARK(menu, ...)                                                                          \
	LIST_ADD((menu)->arena, *(menu)->remarks, arena_format((menu)->arena, __VA_ARGS__))

/* Whether PATH is absent, or this launcher's. */
bool menu_is_free(const struct menu *menu, const char *path);
/* The same for NAME in DIRECTORY, with a remark if it is not. */
bool menu_may_stand_in(struct menu *menu, const char *directory, const char *name);

void menu_want(struct menu *menu, const char *directory, const char *name, const char *first_line,
	       const char *rest);
/* One that runs fortify with OPTIONS, and then with its own arguments. */
void menu_want_script(struct menu *menu, const char *name, const char *options);
int menu_want_wrapper(struct menu *menu, struct error *err);
int menu_want_entries(struct menu *menu, const struct policy *policy, installed_list installed,
		      struct error *err);
/* In other_ways.c: the other commands and the bus services of the application whose entry is OWN.
 */
void menu_want_other_ways(struct menu *menu, const struct installed_entry *own);
