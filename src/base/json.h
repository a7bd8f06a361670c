/*
 * JSON as people write it, read strictly. Comments, trailing commas and a byte-order mark are
 * accepted; duplicate keys, trailing text and NULs, which cJSON would let pass, are not.
 */
#pragma once

#include <cJSON.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

enum {
	JSON_MAX_SIZE = 16 << 20,
	JSON_MAX_DEPTH = 64,
};

#define AUTO_JSON __attribute__((cleanup(json_free)))

void json_free(cJSON **value);

/* Both give an object. Their errors leave it to the caller to name the file. */
int json_parse(const char *text, size_t size, cJSON **object, struct error *err);

/* PATH may start with "~", or be "-" for standard input. */
int json_read(const char *path, cJSON **object, struct error *err);
int json_read_descriptor(int fd, cJSON **object, struct error *err);

/* Fails, saying that KEY must be WANTED ("a list of strings") and what VALUE is instead. */
int json_refuse_type(const char *key, const cJSON *value, const char *wanted, struct error *err);

/* Fails if OBJECT has a key that is not among KNOWN, which are separated by spaces. */
int json_check_keys(const cJSON *object, const char *known, struct error *err);

/* Fails, with the NEAREST known key if that is not NULL. */
int json_refuse_key(const char *key, const char *nearest, struct error *err);

/* These read OBJECT's KEY. One that is absent or null leaves the result as it is. */
int json_get_bool(const cJSON *object, const char *key, bool *value, struct error *err);
/* NULL unless it is a string. It belongs to OBJECT. */
const char *json_peek_text(const cJSON *object, const char *key);
/* 0 unless it is a number that a double holds exactly. */
int64_t json_get_number(const cJSON *object, const char *key);
int json_get_text(struct arena *arena, const cJSON *object, const char *key, const char **text,
		  struct error *err);
int json_get_texts(struct arena *arena, const cJSON *object, const char *key, text_list *texts,
		   struct error *err);
int json_get_object(const cJSON *object, const char *key, const cJSON **value, struct error *err);
int json_get_list(const cJSON *object, const char *key, const cJSON **value, struct error *err);

/* TEXT with spaces in place of its comments. */
const char *json_blank_comments(struct arena *arena, const char *text);

/*
 * In json_edit.c: these add to the TEXT of an object that json_parse() takes, and keep all that it
 * has. The first puts ITEMS at the start of the list or object under KEY; a string there becomes a
 * list. It gives NULL if there is no such key. The second puts whole LINES before the last brace.
 */
const char *json_edit_insert(struct arena *arena, const char *text, const char *key,
			     const char *items);
const char *json_edit_append(struct arena *arena, const char *text, const char *lines);

/* Writing, in json_write.c. A NULL text and a negative amount become null. */
void json_add_text(cJSON *object, const char *key, const char *text);
void json_add_texts(cJSON *object, const char *key, const text_list *texts);
void json_add_amount(cJSON *object, const char *key, int64_t amount);
/* Appends an empty object to ARRAY and returns it. */
cJSON *json_append_object(cJSON *array);
/* VALUE on one line; the second adds the newline. */
const char *json_compact(struct arena *arena, const cJSON *value);
const char *json_line(struct arena *arena, const cJSON *value);
/* TEXT as a JSON string, in which nothing can steer a terminal. */
const char *json_quote(struct arena *arena, const char *text);
