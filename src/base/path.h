/*
 * Paths as text; nothing here looks at a file system. A "clean" path is absolute and has no empty,
 * "." or ".." component and no trailing slash.
 */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "base/arena.h"

enum {
	PATH_MAX_LINKS = 40 /* The kernel's own limit on links in one lookup. */
};

/* NAME beneath DIRECTORY; an empty NAME gives DIRECTORY. */
const char *path_join(struct arena *arena, const char *directory, const char *name);

/* Expands "~" and makes PATH absolute. NULL if that takes a DIRECTORY and there is none. */
const char *path_absolute(struct arena *arena, const char *path, const char *directory,
			  const char *home);

/* Cleans an absolute path. */
const char *path_clean(struct arena *arena, const char *path);

/* The rest take clean paths. */
const char *path_parent(struct arena *arena, const char *path);
const char *path_name(const char *path);
/* The first MOST bytes of PATH, or as many as fit. */
void path_copy_start(char copy[PATH_MAX], const char *path, size_t most);

/* What follows DIRECTORY in PATH: "" if they are equal, NULL if PATH lies elsewhere. */
const char *path_beneath(const char *path, const char *directory);

/* An order in which each directory is followed directly by everything beneath it. */
int path_compare(const char *left, const char *right);

/* Sorts PATHS in that order, and keeps only those that lie beneath no other. */
void path_drop_nested(text_list *paths);

/* Whether SORTED has PATH, or a directory above it that is TOP or lies beneath that. All are clean.
 */
bool path_is_under_any(const text_list *sorted, const char *path, const char *top);
