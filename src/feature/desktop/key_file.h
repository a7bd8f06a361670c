/* The format of desktop entries and of many settings: "[Group]" lines, and "Key=value" lines. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

struct key_line {
	const char *group;
	const char *key;   /* With its locale, as in "Name[de]". */
	const char *value; /* As it is written, with its escapes. */
};

typedef LIST(struct key_line) key_file;

/* Passes over a byte-order mark, carriage returns, comments and lines that are neither. */
key_file key_file_parse(struct arena *arena, const char *text);

/* The last line with that key, or NULL. */
const struct key_line *key_file_find(const key_file *file, const char *group, const char *key);
/* Its value, or NULL. */
const char *key_file_get(const key_file *file, const char *group, const char *key);

/* Undoes \s, \n, \t, \r and \\. */
const char *key_file_unescape(struct arena *arena, const char *value);
