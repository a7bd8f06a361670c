/* A policy as a profile, and the schema of profiles. Both follow from the option table. */
#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "policy/bus.h"
#include "policy/profile.h"
#include "policy/value.h"

#define STRINGS "{\"type\": \"array\", \"items\": {\"type\": \"string\"}}"
#define NAMES "{\"type\": [\"array\", \"null\"], \"items\": {\"type\": \"string\"}}"
#define RULES "{\"type\": [\"object\", \"null\"], \"additionalProperties\": {\"type\": \"string\"}}"

static cJSON *export_variables(struct arena *arena, const struct policy *policy)
{
	cJSON *object = cJSON_CreateObject();

	POLICY_EACH(setting, policy, OPTION_ENV) {
		size_t length = strcspn(setting->text, "=");
		const char *name = arena_copy(arena, setting->text, length);

		cJSON_DeleteItemFromObjectCaseSensitive(object, name);
		cJSON_AddItemToObject(object, name,
				      setting->text[length]
					      ? cJSON_CreateString(setting->text + length + 1)
					      : cJSON_CreateBool(!setting->unsets));
	}
	return object;
}

static cJSON *export_setting(const struct setting *setting)
{
	if (setting->second)
		return cJSON_CreateStringArray((const char *[]){setting->text, setting->second}, 2);
	if (setting->text)
		return cJSON_CreateString(setting->text);
	return setting->bus ? cJSON_Parse(setting->bus->json) : cJSON_CreateTrue();
}

static cJSON *export_option(struct arena *arena, const struct policy *policy, enum option_id id)
{
	if (id == OPTION_ENV)
		return export_variables(arena, policy);
	if (option_table[id].shape == SHAPE_SWITCH || option_table[id].shape == SHAPE_VALUE)
		return export_setting(policy_get(policy, id));

	cJSON *list = cJSON_CreateArray();

	POLICY_EACH(setting, policy, id)
		cJSON_AddItemToArray(list, export_setting(setting));
	return list;
}

cJSON *profile_export(const struct policy *policy)
{
	AUTO_ARENA struct arena arena = {0};
	cJSON *object = cJSON_CreateObject();

	for (enum option_id id = 0; id < OPTION_COUNT; id++)
		if (policy_get(policy, id) && !option_table[id].is_flag_only)
			cJSON_AddItemToObject(object, option_table[id].name,
					      export_option(&arena, policy, id));
	/* Last, so that they also overrule "try". */
	for (enum option_id id = 0; id < OPTION_COUNT; id++)
		if (policy->turned_off[id] && !option_table[id].is_flag_only)
			cJSON_AddFalseToObject(object, option_table[id].name);
	if (policy->command.count)
		cJSON_AddItemToObject(
			object, "command",
			cJSON_CreateStringArray(policy->command.items, (int)policy->command.count));
	if (policy->desktop_entries.count)
		cJSON_AddItemToObject(object, "desktop-entry",
				      cJSON_CreateStringArray(policy->desktop_entries.items,
							      (int)policy->desktop_entries.count));
	return object;
}

const char *profile_example(struct arena *arena, const struct option *option)
{
	text_list words = text_split(arena, option->placeholder ? option->placeholder : "", " ");
	const char *value = arena_format(arena, "\"%s\"", text_join(arena, &words, "\", \""));

	if (option_id(option) == OPTION_ENV)
		value = "{\"NAME\": \"VALUE\", \"PASSED\": true}";
	else if (option->shape == SHAPE_SWITCH)
		value = "true";
	else if (option->shape != SHAPE_VALUE)
		value = arena_format(arena, option->shape == SHAPE_LIST ? "[%s]" : "[[%s]]", value);
	return value;
}

static const char *schema_of_value(struct arena *arena, const struct option *option)
{
	text_list choices = value_choices(arena, option);

	if (choices.count)
		return arena_format(arena, "{\"enum\": [\"%s\"%s]}",
				    text_join(arena, &choices, "\", \""),
				    option->bare ? ", true, false" : "");
	if (option->parse == value_bus_policy)
		return "{\"type\": [\"string\", \"object\"], \"additionalProperties\": false, \"properties\": {"
		       "\"see\": " NAMES ", \"talk\": " NAMES ", \"own\": " NAMES
		       ", \"call\": " RULES ", \"broadcast\": " RULES
		       ", \"log\": {\"type\": \"boolean\"}, \"filter\": {\"type\": \"boolean\"}}}";
	if (option->bare)
		return option->takes_number ? "{\"type\": [\"string\", \"number\", \"boolean\"]}"
					    : "{\"type\": [\"string\", \"boolean\"]}";
	return option->takes_number ? "{\"type\": [\"string\", \"number\"]}"
				    : "{\"type\": \"string\"}";
}

static const char *schema_of_option(struct arena *arena, const struct option *option)
{
	if (option_id(option) == OPTION_ENV)
		return "{\"type\": \"object\", \"additionalProperties\": {\"type\": [\"string\", \"boolean\"]}}";
	switch (option->shape) {
	case SHAPE_SWITCH:
		return "{\"type\": \"boolean\"}";
	case SHAPE_VALUE:
		return schema_of_value(arena, option);
	case SHAPE_LIST:
		return arena_format(arena, "{\"type\": \"array\", \"items\": %s}",
				    schema_of_value(arena, option));
	default:
		return "{\"type\": \"array\", \"items\": {\"type\": \"array\", \"minItems\": 2, \"maxItems\": 2, "
		       "\"items\": {\"type\": \"string\"}}}";
	}
}

cJSON *profile_schema(void)
{
	AUTO_ARENA struct arena arena = {0};
	cJSON *schema = cJSON_Parse(
		"{\"$schema\": \"http://json-schema.org/draft-07/schema#\", \"title\": \"fortify profile\", "
		"\"type\": \"object\", \"additionalProperties\": false, \"properties\": {"
		"\"$schema\": {\"type\": \"string\"}, \"command\": " STRINGS ", "
		"\"desktop-entry\": {\"type\": [\"array\", \"string\"], \"items\": {\"type\": \"string\"}}, "
		"\"extends\": {\"type\": [\"array\", \"string\"], \"items\": {\"type\": \"string\"}}}}");
	cJSON *properties = cJSON_GetObjectItemCaseSensitive(schema, "properties");

	OPTION_EACH_WITH(id, is_flag_only == false) {
		const struct option *option = &option_table[id];
		cJSON *property = cJSON_Parse(schema_of_option(&arena, option));

		cJSON_AddStringToObject(property, "description", option->help);
		cJSON_AddItemToObject(properties, option->name, property);
		if (option->alias)
			cJSON_AddItemToObject(properties, option->alias,
					      cJSON_Duplicate(property, true));
	}
	return schema;
}
