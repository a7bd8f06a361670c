/* A stage's repository as git may read it: copies of what the command sees, and of its baseline. */
#pragma once

#include "feature/stage/baseline.h"
#include "repo/copy.h"
#include "repo/state.h"

struct views {
	struct repo_copy staged_copy, base_copy;
	struct repo_state staged, base; /* The values of the second are the last that both had. */
};

#define AUTO_VIEWS __attribute__((cleanup(views_close)))

/*
 * Without a BASELINE, the repository at ROOT on the host serves as one. There may be none. HOST is
 * what views_read_host() has just read; it is NULL for a mere look, for which git is bounded.
 */
int views_open(const struct stage *stage, const char *root, const struct baseline *baseline,
	       const struct repo_state *host, struct views *views, struct error *err);
void views_close(struct views *views);

/* The repository itself, as the host has it now. */
int views_read_host(struct arena *arena, const struct stage *stage, const char *root,
		    struct repo_state *state, struct error *err);

/* Only the copy of the baseline. */
int views_copy_base(const struct stage *stage, const char *root, const struct baseline *baseline,
		    struct repo_copy *copy, struct error *err);

/* Whether the index of that CHECKOUT has the same entries in both. False if git cannot tell. */
bool views_indexes_agree(const struct stage *stage, const char *root,
			 const struct baseline *baseline, const char *checkout);

/* Records the VALUES that both have had, as the base of later changes. */
int views_record_base(const struct stage *stage, const struct baseline *baseline,
		      const repo_values *values, struct error *err);
