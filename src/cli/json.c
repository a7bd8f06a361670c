#include "cli/json.h"

#include <errno.h>
#include <stdio.h>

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

cJSON *json_append_object(cJSON *array)
{
	cJSON *object = cJSON_CreateObject();

	cJSON_AddItemToArray(array, object);
	return object;
}

int json_print(cJSON *value, struct error *err)
{
	char *text = cJSON_Print(value);

	cJSON_Delete(value);
	if (!text)
		return error_set(err, ENOMEM, "out of memory");
	puts(text);
	cJSON_free(text);
	return 0;
}
