/* JSON output that stays valid whatever bytes a text holds. */
#include <string.h>

#include "base/json.h"
#include "base/text.h"

static cJSON *create_text(const char *text)
{
	AUTO_ARENA struct arena arena = {0};

	return text ? cJSON_CreateString(text_as_utf8(&arena, text)) : cJSON_CreateNull();
}

void json_add_text(cJSON *object, const char *key, const char *text)
{
	cJSON_AddItemToObject(object, key, create_text(text));
}

void json_add_texts(cJSON *object, const char *key, const text_list *texts)
{
	cJSON *array = cJSON_AddArrayToObject(object, key);

	LIST_EACH(text, *texts)
		cJSON_AddItemToArray(array, create_text(*text));
}

void json_add_amount(cJSON *object, const char *key, int64_t amount)
{
	cJSON_AddItemToObject(object, key,
			      amount < 0 ? cJSON_CreateNull() : cJSON_CreateNumber((double)amount));
}

cJSON *json_append_object(cJSON *array)
{
	cJSON *object = cJSON_CreateObject();

	cJSON_AddItemToArray(array, object);
	return object;
}

const char *json_compact(struct arena *arena, const cJSON *value)
{
	char *text = cJSON_PrintUnformatted(value);
	const char *kept = arena_text(arena, text ? text_printable_json(arena, text) : "null");

	cJSON_free(text);
	return kept;
}

const char *json_line(struct arena *arena, const cJSON *value)
{
	return arena_format(arena, "%s\n", json_compact(arena, value));
}

const char *json_quote(struct arena *arena, const char *text)
{
	AUTO_JSON cJSON *value = cJSON_CreateString(text);

	return json_compact(arena, value);
}
