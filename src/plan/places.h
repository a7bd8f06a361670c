/* Which directory a path stands for, when fortify learn or --monitor proposes a share. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

/* A link or a variable has put the credentials or settings that are usually at USUAL elsewhere. */
struct moved_store {
	const char *usual; /* It starts with "~/". */
	const char *path;
};

/* All paths here are clean. */
struct places {
	const char *home;
	const char *directory; /* The working directory, or NULL. */
	text_list credentials; /* Patterns that start with "~/". */
	text_list settings;    /* Those of them that "dev" redacts by name. */
	LIST(struct moved_store) moved_stores;
	text_list moved_mixed; /* The same for ~/.config, ~/Documents and the like. */
};

/* The mixed directories in the home. */
#define PLACES_OF_PROGRAMS ".cache|.config|.local|.local/share|.local/state"
#define PLACES_OF_DATA "Desktop|Documents|Downloads|Music|Pictures|Public|Videos"

struct places places_around(struct arena *arena, const char *home, const char *directory);

/* Whether PATH holds unrelated things, as the home and ~/.config do. No such one is proposed. */
bool places_is_mixed(const struct places *places, const char *path);
/* The same, without those that are mixed only because the working directory lies in them. */
bool places_is_always_mixed(const struct places *places, const char *path);
/* What PATH is or lies in, directly beneath the deepest mixed directory. NULL if it is mixed. */
const char *places_unit(struct arena *arena, const struct places *places, const char *path);
/* Whether PATH lies beneath a name in the home that starts with a dot, where programs keep things.
 */
bool places_is_programs(const struct places *places, const char *path);
/* The directory to share for the sake of PATH; PATH itself where that would be mixed; or NULL. */
const char *places_to_share(struct arena *arena, const struct places *places, const char *path,
			    bool is_directory);

/* Whether PATH is or lies in one of the usual stores of credentials. */
bool places_is_credential(const struct places *places, const char *path);
/* Whether such a store could lie beneath PATH. */
bool places_holds_credential(const struct places *places, const char *path);
/* Whether PATH is a tool's settings, which may hold a token. */
bool places_is_settings(const struct places *places, const char *path);
/* Whether PATH only spares a program some work, so that no failure comes of lacking it. */
bool places_is_dispensable(const struct places *places, const char *path);
/* Whether programs look at PATH by habit, and do as well without it. */
bool places_is_noise(const struct places *places, const char *path);
