/* Makes a copy of a settings file that means the same to its tool, less the secrets. */
#pragma once

#include "feature/redact/format.h"

/* What ${NAME} in a file means. */
struct variables {
	char *const *callers; /* NAME=VALUE, up to a NULL. */
	text_list given;      /* Wildcards for the names of those that the command gets. */
};

struct settings_file {
	const struct format *format;
	const char *bytes; /* A NUL follows them. */
	size_t size;
};

struct settings_copy {
	const char *text;
	bool lacks_secrets; /* It differs from the file in more than comments and layout. */
	bool has_rules;	    /* Permission rules of an agent's. */
	bool lacks_limits;  /* One of them that denies or asks had to go. */
	text_list ca_paths; /* The values that name certificates to trust. */
};

/* Fails if the file is not valid in its syntax. The error gives the line, and none of its text. */
int filter_settings(struct arena *arena, const struct settings_file *file,
		    const struct variables *variables, struct settings_copy *copy,
		    struct error *err);
