#include "policy/policy.h"

#include <errno.h>

#include "base/text.h"

int policy_add(struct policy *policy, enum option_id id, const char *text, const char *second,
	       struct error *err)
{
	const struct option *option = &option_table[id];
	struct setting setting = {.option = option, .text = text, .second = second};

	if (++policy->setting_count > POLICY_MAX_SETTINGS) {
		error_set(err, E2BIG, "--%s: more than %d rules", option->name,
			  POLICY_MAX_SETTINGS);
		return error_remedy(err, "share a directory instead of the files in it");
	}
	if (option->parse && option->parse(&setting, err) < 0)
		return error_context(err, policy_describe(&policy->arena, &setting));
	if (option->shape == SHAPE_SWITCH || option->shape == SHAPE_VALUE)
		policy_clear(policy, id);
	LIST_ADD(&policy->arena, policy->settings[id], setting);
	return 0;
}

void policy_clear(struct policy *policy, enum option_id id)
{
	policy->settings[id].count = 0;
}

void policy_free(struct policy *policy)
{
	arena_free(&policy->arena);
}

const struct setting *policy_get(const struct policy *policy, enum option_id id)
{
	size_t count = policy->settings[id].count;

	return count ? &policy->settings[id].items[count - 1] : NULL;
}

const char *policy_describe(struct arena *arena, const struct setting *setting)
{
	return arena_format(arena, "--%s%s%s%s%s", setting->option->name, setting->text ? " " : "",
			    setting->text ? text_quote(arena, setting->text) : "",
			    setting->second ? " " : "",
			    setting->second ? text_quote(arena, setting->second) : "");
}
