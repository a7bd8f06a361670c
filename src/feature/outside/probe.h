/* Which of the host's programs may be run for a sandbox: none that it could have written. */
#pragma once

#include "plan/plan.h"

/* Whether the sandbox can change what is at HOST, or a link on the way there. */
bool outside_is_writable(struct arena *arena, const struct plan *plan,
			 const struct host_path *host);

/* The PATH in SEARCH, which may be NULL, without such directories and relative ones. */
const char *outside_search_path(struct arena *arena, const struct plan *plan, const char *search);
