/* The files that a launcher should have. Choosing them changes nothing. */
#pragma once

#include "feature/desktop/application/installed.h"
#include "policy/policy.h"
#include "tool/menu/entry.h"
#include "tool/menu/stamp.h"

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

/* NULL unless a launcher has that file. */
const struct stamped_file *menu_find_present(const struct menu *menu, const char *path);
/* Whether PATH is absent, or this launcher's. */
bool menu_is_free(const struct menu *menu, const char *path);

int menu_want_wrapper(struct menu *menu, struct error *err);
int menu_want_entries(struct menu *menu, const struct policy *policy, installed_list installed,
		      struct error *err);
