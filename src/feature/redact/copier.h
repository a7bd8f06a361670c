/* What the files share that gather the copies of --redact. */
#pragma once

#include <errno.h>

#include "feature/redact/filter.h"
#include "feature/redact/redact.h"

enum {
	MOST_NAMED = 1000 /* Files that other files name. */
};

/* A file or directory of certificates that a setting names. */
struct ca_path {
	const struct setting *setting;
	const char *path;
};

struct copier {
	struct facts *facts;
	struct arena *arena;
	struct variables variables;
	size_t named_count;
	LIST(struct ca_path) ca_paths;
};

static inline bool copier_is_absent(const struct host_path *host)
{
	return host->error == ENOENT || host->error == ENOTDIR;
}

/* copier.c. The first gives a clean path; or NULL if that takes a DIRECTORY, and there is none. */
const char *copier_absolute(struct copier *copier, const char *typed, const char *directory);
/* Adds FILE to the facts. Returns whether it is new, and has a copy. */
bool copier_add(struct copier *copier, const struct format *format, struct redacted file);
void copier_add_certificates(struct copier *copier, const struct ca_path *named);

/* A file of git's, by the paths that git knows it by. */
struct git_file {
	const char *inside;
	const char *outside;
	size_t number; /* Among the files of the facts, from 1. */
};

/* git_includes.c: adds all that the settings in FIRST name. */
void copier_follow_git(struct copier *copier, const struct setting *setting, struct git_file first);
