/* The keys of a profile, read by the shapes in the option table. */
#include <errno.h>
#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "policy/bus.h"
#include "policy/profile.h"
#include "policy/value.h"

static int read_text(struct policy *policy, const struct option *option, const cJSON *value,
		     const char *wanted, const char **text, struct error *err)
{
	if (cJSON_IsString(value))
		*text = arena_text(&policy->arena, value->valuestring);
	else if (cJSON_IsNumber(value) && option->takes_number)
		*text = arena_format(&policy->arena, "%.15g", value->valuedouble);
	else
		return json_refuse_type(option->name, value, wanted, err);
	return 0;
}

static int apply_value(struct policy *policy, const struct option *option, const cJSON *value,
		       const char *wanted, struct error *err)
{
	const char *text = NULL;

	TRY(read_text(policy, option, value, wanted, &text, err));
	return policy_add(policy, option_id(option), text, NULL, err);
}

static int apply_pair(struct policy *policy, const struct option *option, const cJSON *pair,
		      const char *wanted, struct error *err)
{
	const char *first = NULL;
	const char *second = NULL;

	if (!cJSON_IsArray(pair))
		return json_refuse_type(option->name, pair, wanted, err);
	if (cJSON_GetArraySize(pair) != 2)
		return error_set(err, EINVAL, "\"%s\" must be %s; found a list of %d", option->name,
				 wanted, cJSON_GetArraySize(pair));
	TRY(read_text(policy, option, pair->child, wanted, &first, err));
	TRY(read_text(policy, option, pair->child->next, wanted, &second, err));
	return policy_add(policy, option_id(option), first, second, err);
}

static int apply_variables(struct policy *policy, const cJSON *object, struct error *err)
{
	const char *wanted = "an object of strings, true and false";

	if (!cJSON_IsObject(object))
		return json_refuse_type("env", object, wanted, err);
	for (const cJSON *entry = object->child; entry; entry = entry->next) {
		bool has_value = cJSON_IsString(entry);
		struct setting setting = {.option = &option_table[OPTION_ENV],
					  .unsets = cJSON_IsFalse(entry)};

		if (!has_value && !cJSON_IsBool(entry))
			return json_refuse_type("env", entry, wanted, err);
		if (strchr(entry->string, '='))
			return error_set(err, EINVAL, "\"env\": the name \"%s\" holds \"=\"",
					 entry->string);
		setting.text =
			arena_format(&policy->arena, "%s%s%s", entry->string, has_value ? "=" : "",
				     has_value ? entry->valuestring : "");
		TRY(policy_add_setting(policy, setting, err));
	}
	return 0;
}

static int apply_bus(struct policy *policy, enum option_id id, const cJSON *object,
		     struct error *err)
{
	struct bus_policy *bus = arena_alloc(&policy->arena, sizeof(*bus));

	if (bus_policy_from_json(&policy->arena, object, bus, err) < 0)
		return error_context(err, arena_format(&policy->arena, "\"%s\"", object->string));
	return policy_add_setting(policy, (struct setting){.option = &option_table[id], .bus = bus},
				  err);
}

int profile_apply_option(struct policy *policy, const struct option *option, const cJSON *value,
			 struct error *err)
{
	const char *wanted =
		option->shape == SHAPE_PAIRS ? "a list of pairs of strings" : "a list of strings";

	if (option_id(option) == OPTION_ENV)
		return apply_variables(policy, value, err);
	if (option->parse == value_bus_policy && cJSON_IsObject(value))
		return apply_bus(policy, option_id(option), value, err);
	if (option->shape == SHAPE_VALUE && !(option->bare && cJSON_IsBool(value)))
		return apply_value(policy, option, value,
				   option->takes_number ? "a string or a number" : "a string", err);
	if (option->shape == SHAPE_SWITCH || option->bare) {
		if (!cJSON_IsBool(value))
			return json_refuse_type(option->name, value, "true or false", err);
		if (cJSON_IsTrue(value))
			return policy_add(policy, option_id(option), option->bare, NULL, err);
		policy_turn_off(policy, option_id(option));
		return 0;
	}
	if (!cJSON_IsArray(value))
		return json_refuse_type(option->name, value, wanted, err);
	for (const cJSON *item = value->child; item; item = item->next)
		TRY((option->shape == SHAPE_PAIRS ? apply_pair : apply_value)(policy, option, item,
									      wanted, err));
	return 0;
}

static int refuse_key(const char *key, struct error *err)
{
	struct text_guess guess = {.typed = key + strspn(key, "-")};

	text_guess_consider(&guess, "extends");
	text_guess_consider(&guess, "command");
	text_guess_consider(&guess, "desktop-entry");
	OPTION_EACH_WITH(id, is_flag_only == false)
		text_guess_consider(&guess, option_table[id].name);
	json_refuse_key(key, guess.nearest, err);
	return guess.nearest ? -EINVAL
			     : error_remedy(err, "fortify profile template lists the keys");
}

int profile_apply_command(struct policy *policy, const cJSON *object, struct error *err)
{
	text_list command = {0};

	TRY(json_get_texts(&policy->arena, object, "command", &command, err));
	if (cJSON_GetObjectItemCaseSensitive(object, "command"))
		policy->command = command;
	return 0;
}

static int apply_desktop_entry(struct policy *policy, const cJSON *value, struct error *err)
{
	const char *wanted = "a string or a list of strings";
	const bool is_list = cJSON_IsArray(value);

	policy->desktop_entries = (text_list){0};
	for (const cJSON *item = is_list ? value->child : value; item;
	     item = is_list ? item->next : NULL) {
		if (!cJSON_IsString(item))
			return json_refuse_type(value->string, item, wanted, err);

		const char *name = arena_text(&policy->arena, item->valuestring);

		if (strchr(name, '/') || !text_equal(strrchr(name, '.'), ".desktop")) {
			error_set(err, EINVAL, "\"%s\": \"%s\" is not the name of a desktop entry",
				  value->string, name);
			return error_remedy(
				err,
				"write it without a directory, as in org.gnome.Evince.desktop");
		}
		LIST_ADD(&policy->arena, policy->desktop_entries, name);
	}
	return 0;
}

int profile_apply_keys(struct policy *policy, const cJSON *object, struct error *err)
{
	const struct option *status = &option_table[OPTION_STATUS_FD];
	const cJSON *descriptor = cJSON_GetObjectItemCaseSensitive(object, status->name);

	/* First, so that its reader hears of a mistake in any other key. */
	if (descriptor)
		TRY(profile_apply_option(policy, status, descriptor, err));
	for (const cJSON *value = object->child; value; value = value->next) {
		const struct option *option = option_find(value->string);

		if (value == descriptor)
			continue;
		if (text_equal(value->string, "extends") || text_equal(value->string, "command")) {
			if (cJSON_IsNull(value))
				return json_refuse_type(value->string, value, "a list of strings",
							err);
			continue;
		}
		if (text_equal(value->string, "desktop-entry")) {
			TRY(apply_desktop_entry(policy, value, err));
			continue;
		}
		if (text_equal(value->string, "$schema")) {
			if (!cJSON_IsString(value))
				return json_refuse_type(value->string, value, "a string", err);
			continue;
		}
		if (!option || option->is_flag_only)
			return refuse_key(value->string, err);
		if (text_equal(value->string, option->alias) &&
		    cJSON_GetObjectItemCaseSensitive(object, option->name)) {
			error_set(err, EINVAL, "the key \"%s\" is given twice, once as \"%s\"",
				  option->name, option->alias);
			return error_remedy(err, "keep one of the two");
		}
		TRY(profile_apply_option(policy, option, value, err));
	}
	return profile_apply_command(policy, object, err);
}
