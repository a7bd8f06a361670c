#include "plan/feature.h"

static void mark(bool asked[OPTION_COUNT], enum option_id id)
{
	asked[id] = true;
	if (option_table[id].implies)
		asked[option_id(option_table[id].implies)] = true;
}

feature_list features_of(struct arena *arena, const struct policy *policy)
{
	bool asked[OPTION_COUNT] = {0};
	feature_list features = {0};

	for (enum option_id id = 0; id < OPTION_COUNT; id++)
		if (policy_get(policy, id))
			mark(asked, id);
	POLICY_EACH(setting, policy, OPTION_TRY)
		mark(asked, (enum option_id)setting->number);
	for (const struct feature *const *feature = all_features; *feature; feature++) {
		const enum option_id *id = (*feature)->options;

		while (id && *id != OPTION_COUNT && !asked[*id])
			id++;
		if (!id || *id != OPTION_COUNT)
			LIST_ADD(arena, features, *feature);
	}
	if (policy->extra_feature)
		LIST_ADD(arena, features, policy->extra_feature);
	return features;
}

bool feature_has_option(const struct feature *feature, enum option_id id)
{
	for (const enum option_id *own = feature->options; own && *own != OPTION_COUNT; own++)
		if (*own == id)
			return true;
	return false;
}
