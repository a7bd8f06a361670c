/* The variables that have a tool keep its settings or credentials elsewhere than usual. */
#pragma once

#include "policy/policy.h"

/*
 * The absolute paths where variables put what is usually at NAME in the home. With TAKES_PARTS,
 * also where they put things that are usually beneath it.
 */
text_list moved_by_variables(struct arena *arena, const char *name, bool takes_parts);

/* The same for a profile's "~/NAME". A path on the command line means only itself. */
text_list moved_for_setting(struct arena *arena, const struct setting *setting);
