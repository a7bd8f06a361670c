/* Holding a repository that a command has made to the list, afterwards. Nothing is removed. */
#pragma once

#include "feature/git/git.h"

struct disarming {
	struct arena *arena;
	text_list tops; /* As in a struct git_guard. */
	struct git_surroundings known;
	text_list renamed; /* Filled in. */
	text_list failed;
};

/* For the ".git" in DIRECTORY, which is SHOWN at that path on the host. */
void disarm_entry(struct disarming *job, int directory, const char *shown);
/* Adds a line if anything was done, or could not be. */
void disarm_tell(const struct disarming *job, const char *shown, text_list *lines);
