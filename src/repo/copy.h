/*
 * A repository that is made for the purpose, with settings of fortify's own. Git reads a hostile
 * repository only as such a copy, which has nothing but regular files: no hook, link or alternate.
 */
#pragma once

#include "repo/git.h"

/* In one that is filled: a git directory that has only the source's own objects. */
#define COPY_OWN "own"

struct repo_copy {
	struct arena arena;
	struct repo repo; /* Its path is NULL until it is made. */
	int directory;
};

#define AUTO_REPO_COPY __attribute__((cleanup(repo_copy_remove)))

/* An empty one, in the directory PARENT, which no sandbox may see. */
int repo_copy_make(struct repo_copy *copy, const char *parent, bool uses_sha256, struct error *err);
void repo_copy_remove(struct repo_copy *copy);

/* A new file in it, with the directory that it lies in. Returns -1 with errno set if it cannot. */
int repo_copy_create(struct repo_copy *copy, const char *path);

/* A file at PATH in the git directory that is open as FROM. */
struct repo_file {
	int from;
	const char *path;
};

struct repo_source {
	LIST(struct repo_file) files; /* As repo_walk_entries() finds them. */
	int objects_from;	      /* The git directory that has its own objects, or -1. */
	text_list lenders;	      /* Trusted directories of objects, which come first. */
	bool uses_sha256;
	bool may_lack_tables; /* Those reftables that are there are read. */
};

/* Makes one that has what SOURCE has. */
int repo_copy_fill(struct repo_copy *copy, const char *parent, const struct repo_source *source,
		   struct error *err);
