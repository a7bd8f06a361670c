/* Looks host paths up the way the kernel would, remembering each symbolic link on the way. */
#pragma once

#include <errno.h>

#include "plan/facts.h"
#include "plan/plan.h"

struct host_path resolve_path(struct arena *arena, const char *absolute);

/* For a path as the user typed it: relative, or starting with "~". */
struct host_path resolve_typed(struct facts *facts, const char *typed);

/* Where a shell with the PATH in SEARCH, which may be NULL, would find NAME. */
struct host_path resolve_program(struct facts *facts, const char *search, const char *name);

/* Where a program is that fortify itself runs; see base/search_path.h. */
struct host_path resolve_own_program(struct facts *facts, const char *name);

/* Whether a look-up's errno says nothing of what is there: out of memory, say. */
static inline bool resolve_is_unsure(int error)
{
	return error && error != ENOENT && error != ENOTDIR && error != EACCES && error != ELOOP &&
	       error != ENAMETOOLONG;
}

/* As fd_read_all(), if FILE is a regular one. It follows no link that has come since, and never
 * waits. */
const char *resolve_read(struct arena *arena, const struct host_path *file, size_t limit,
			 size_t *size);

/* The text of the link at PATH, or NULL with errno set. */
const char *resolve_read_link(struct arena *arena, const char *path);

/* Follows the links that an absolute path crosses inside the plan's sandbox. NULL for a loop. */
const char *resolve_inside(struct arena *arena, const struct plan *plan, const char *rest);
