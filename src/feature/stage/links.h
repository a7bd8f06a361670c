/*
 * Repositories of which a part lies elsewhere, by a symbolic link, as git-new-workdir and Android's
 * repo make them. Neither end of such a link can be brought in alone, by value or as files.
 */
#pragma once

#include "feature/stage/apply.h"

struct link {
	const char *path;   /* Relative to the git directory. */
	const char *target; /* Absolute. */
};

typedef LIST(struct link) link_list;

/* Those that the host or the stage has in the git directory ROOT. */
link_list links_find(struct arena *arena, const struct stage *stage, const char *root);

/*
 * Takes out of CHOSEN each such repository that the stage has changed, and what its links lead to.
 * Tells how to fetch its commits. Returns how many of them were asked for.
 */
size_t links_refuse(const struct changes *changes, const struct apply_request *request,
		    bool *chosen);
