/*
 * Where fortify looks for the programs that it runs itself: on the caller's PATH, less what a
 * sandbox could have written. Like PATH, this holds for the whole process.
 */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

/* From now on, nothing is run from beneath DIRECTORY, which is clean and free of links. */
void search_path_distrust(const char *directory);

/* Whether such a PATH is at or beneath one of those. */
bool search_path_distrusts(const char *path);

/* PATH for such a program: without its relative entries, and those that are distrusted. */
const char *search_path_trusted(struct arena *arena);

/*
 * Sets *FOUND to where the program NAME, which may be a path, is. Fails with ENOENT if it is
 * nowhere, and with EPERM if it is only where a sandbox can write.
 */
int search_path_find(struct arena *arena, const char *name, const char **found, struct error *err);
