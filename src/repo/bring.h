/*
 * Brings a repository's changes into another, from which it was once copied. Objects are only
 * added, and verified. Refs are compared and set by value. HEAD and the index go together. Whatever
 * both have changed, no commit of either becomes unreachable. If it is cut short, doing it again
 * finishes the job. Work trees, settings and hooks are not its business.
 */
#pragma once

#include "repo/state.h"

/* Its reflog has the commits that only a reflog or a stash had, and that would have been lost. */
#define BRING_REFLOG "refs/fortify/reflog"

struct bring_request {
	const struct repo_state *from; /* A copy (see copy.h), except for a mirror. */
	const struct repo_state *base; /* What both started from. */
	const struct repo_state *into;
	bool forces; /* FROM wins a conflict. */
	/* INTO reads FROM's objects already, and FROM stays: nothing is imported, kept or said. */
	bool is_mirror;
	const char *origin; /* One word for FROM, as in "stage". */
	const char *git;    /* How the user runs git in INTO, as in "git -C lib". */
	void *listener;
	/* A line about a ref or a checkout, with what the user can do. */
	void (*tell)(void *listener, const char *line);
};

/* Returns 1 if a conflict has kept some of FROM's changes out, or else 0. */
int repo_bring_in(const struct bring_request *request, struct error *err);
/*
 * Afterwards, adds the rest of FROM's own objects, all or none. They come apart from the others, so
 * that a damaged one cannot keep a commit out.
 */
int repo_bring_unreferenced(const struct bring_request *request, struct error *err);

/* The base for the next time: what the two now agree on, and otherwise what BASE has. */
repo_values repo_next_base(struct arena *arena, const repo_values *base, const repo_values *from,
			   const repo_values *into);
/* For a BASE that may have changes of INTO's in it: where FROM differs, nothing is known. */
repo_values repo_doubt_base(struct arena *arena, const repo_values *base, const repo_values *from);
