/* From what the user calls an application to its profile, which may have to be written first. */
#pragma once

#include "feature/desktop/application/installed.h"

struct app_profile {
	const char *name;
	const char *path, *text; /* NULL if there is such a profile already. */
};

/* APP is a profile, an installed desktop entry, or a command. */
int app_profile_choose(struct facts *facts, const installed_list *installed, const char *app,
		       struct app_profile *profile, struct error *err);

/* Adds to REMARKS what a new PROFILE gives the application. */
void app_profile_describe(struct arena *arena, const struct app_profile *profile,
			  text_list *remarks);
