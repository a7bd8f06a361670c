/* Holding a repository that a command has made to the list, afterwards. Nothing is removed. */
#pragma once

#include "feature/git/git.h"

#define DISARMED ".disarmed"

struct disarming {
	struct arena *arena;
	text_list tops; /* As in a struct git_guard. */
	struct git_surroundings known;
	text_list exempt; /* What lies at or beneath these is left alone. */
	/* So is each file that is as it was during an earlier pass, which ONLY_NOTES. Sorted. */
	text_list stamps;
	bool only_notes;
	text_list renamed; /* Filled in. */
	text_list failed;
};

/* For the ".git" in DIRECTORY, which is SHOWN at that path on the host. */
void disarm_entry(struct disarming *job, int directory, const char *shown);
/* For the git directory at PATH. */
void disarm_place(struct disarming *job, const char *path);
/* Opens the directory NAME, or for "" PARENT itself, after giving its owner all rights to it. */
int disarm_open_directory(int parent, const char *name);
/* Renames NAME to one that git does not know. */
bool disarm_rename(struct arena *arena, int directory, const char *name);
/* Adds a line if anything was done, or could not be. */
void disarm_tell(const struct disarming *job, const char *shown, text_list *lines);
