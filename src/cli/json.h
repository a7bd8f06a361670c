/* JSON output that stays valid whatever bytes a text holds. */
#pragma once

#include <cJSON.h>

#include "base/arena.h"

/* A NULL text becomes null. */
void json_add_text(cJSON *object, const char *key, const char *text);
void json_add_texts(cJSON *object, const char *key, const text_list *texts);

/* Appends an empty object to ARRAY and returns it. */
cJSON *json_append_object(cJSON *array);

/* Prints VALUE on standard output and frees it. */
int json_print(cJSON *value, struct error *err);
