/*
 * The host's account files, read directly: NSS loads modules, which is slow and breaks a static
 * program.
 */
#pragma once

#include "plan/facts.h"

enum {
	ACCOUNT_NAME,
	ACCOUNT_ID = 2,
	ACCOUNT_GID,
	ACCOUNT_FULL_NAME,
	ACCOUNT_HOME,
	ACCOUNT_SHELL,
	ACCOUNT_FIELDS
};

/* A line of a file like /etc/passwd. Fields that it lacks are NULL. */
struct account {
	const char *fields[ACCOUNT_FIELDS];
};

/* Cuts LINE into its fields, in place. */
struct account accounts_parse(char *line);

/* The first line whose FIELD is VALUE; all NULL if there is none. */
struct account accounts_find(struct arena *arena, const char *file, size_t field,
			     const char *value);

/* The text of etc/NAME beneath ROOT, which need not be trusted unless it is "/"; or NULL. */
char *accounts_read(struct arena *arena, const char *root, const char *name);
/* Its well-formed lines. */
name_list accounts_list(struct arena *arena, const char *root, const char *name);
