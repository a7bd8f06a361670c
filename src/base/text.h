/* Users' text: comparing it, and showing it without letting it act. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"

#define TEXT_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define TEXT_DIGITS "0123456789"

/* False if either is NULL. */
bool text_equal(const char *left, const char *right);

/* What follows PREFIX in TEXT, or NULL. */
const char *text_after(const char *text, const char *prefix);

/* TEXT past the byte-order mark with which some editors start a file. */
const char *text_after_mark(const char *text);

/* A copy of LENGTH bytes, without any of the BLANKS at either end. */
const char *text_trim(struct arena *arena, const char *text, size_t length, const char *blanks);

/* Reads a whole string of decimal digits whose value is at most MAXIMUM. */
bool text_to_number(const char *text, int64_t maximum, int64_t *number);

/* The non-empty pieces of TEXT between any of the SEPARATORS. NULL has none. */
text_list text_split(struct arena *arena, const char *text, const char *separators);
/* The words between the NULs in BYTES, empty ones too. They point into BYTES, which a NUL must
 * follow. */
text_list text_split_nuls(struct arena *arena, const char *bytes, size_t size);

const char *text_join(struct arena *arena, const text_list *pieces, const char *separator);

/* The first of TEXTS that equals TEXT, or NULL. */
const char **text_find(const text_list *texts, const char *text);
/* Adds TEXT itself, not a copy, unless TEXTS have it. */
void text_add_new(struct arena *arena, text_list *texts, const char *text);
void text_sort(text_list *texts);

/* Whether SORTED holds TEXT. */
bool text_search(const text_list *sorted, const char *text);

/* Undoes the %XX of URLs and bus addresses. */
const char *text_percent_decode(struct arena *arena, const char *value);
/* Twelve random hexadecimal digits, which are no secret. */
int text_draw_id(struct arena *arena, const char **id, struct error *err);
/* FNV-1a. */
uint64_t text_digest(const char *text);

/* Puts PREFIX before each of the bytes in SPECIAL. */
const char *text_escape(struct arena *arena, const char *text, const char *special,
			const char *prefix);
/* For a terminal: controls, direction marks and bytes that are not UTF-8 become \n or \xNN. */
const char *text_printable(struct arena *arena, const char *text);

/* How many bytes at the start of TEXT are UTF-8. */
size_t text_utf8_length(const char *text);
/* For JSON: bytes that are not UTF-8 become U+FFFD. */
const char *text_as_utf8(struct arena *arena, const char *text);

/* The same JSON for a terminal: the controls and direction marks that JSON allows become \uNNNN. */
const char *text_printable_json(struct arena *arena, const char *json);

/* For a command line that the user may paste: one printable shell word. */
const char *text_quote(struct arena *arena, const char *text);
const char *text_quote_all(struct arena *arena, const text_list *words);

/* What ERR says, and after a semicolon its remedy. */
const char *text_of_error(struct arena *arena, const struct error *err);

/* A search for the known name that a mistyped one was meant to be. */
struct text_guess {
	const char *typed;
	const char *nearest; /* NULL while nothing is near enough. */
	size_t distance;
};

void text_guess_consider(struct text_guess *guess, const char *name);
