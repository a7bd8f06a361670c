#include "policy/policy.h"

#include <errno.h>

#include "base/text.h"

int policy_add(struct policy *policy, enum option_id id, const char *text, const char *second,
	       struct error *err)
{
	return policy_add_setting(
		policy,
		(struct setting){.option = &option_table[id], .text = text, .second = second}, err);
}

int policy_add_setting(struct policy *policy, struct setting setting, struct error *err)
{
	const struct option *option = setting.option;
	enum option_id id = option_id(option);

	setting.source = policy->source;
	if (++policy->setting_count > POLICY_MAX_SETTINGS) {
		error_set(err, E2BIG, "--%s: more than %d rules", option->name,
			  POLICY_MAX_SETTINGS);
		return error_remedy(err, "share a directory instead of the files in it");
	}
	if (option->parse && option->parse(&policy->arena, &setting, err) < 0) {
		policy->has_bad_setting = true;
		return error_context(err, policy_describe(&policy->arena, &setting));
	}

	const struct setting *earlier = option->is_final ? policy_get(policy, id) : NULL;

	if (earlier && !text_equal(earlier->text, setting.text)) {
		policy->has_bad_setting = true;
		error_set(err, EEXIST, "%s: a sandbox takes only one, and has %s already",
			  policy_describe(&policy->arena, &setting),
			  policy_describe(&policy->arena, earlier));
		return error_remedy(err, "keep one of them, or name a directory that holds both");
	}
	if (option->shape == SHAPE_SWITCH || option->shape == SHAPE_VALUE)
		policy->settings[id].count = 0;
	policy->turned_off[id == OPTION_TRY ? setting.number : id] = false;
	LIST_ADD(&policy->arena, policy->settings[id], setting);
	return 0;
}

void policy_turn_off(struct policy *policy, enum option_id id)
{
	policy->turned_off[id] = true;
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

bool policy_starts_init_early(const struct policy *policy)
{
	for (enum option_id id = 0; id < OPTION_COUNT; id++)
		if (policy->settings[id].count > 0 && !option_table[id].starts_init_early)
			return false;
	return !policy->extra_feature;
}

size_t policy_count_persisted(const struct policy *policy)
{
	size_t count = 0;

	OPTION_EACH_WITH(id, persists)
		count += policy->settings[id].count;
	return count;
}

const struct setting *policy_system(const struct policy *policy)
{
	OPTION_EACH_WITH(id, brings_system)
		if (policy_get(policy, id))
			return policy_get(policy, id);
	return NULL;
}

const struct setting *policy_service(const struct policy *policy, enum option_id id)
{
	if (policy_get(policy, id) || policy->turned_off[id])
		return policy_get(policy, id);
	POLICY_EACH(setting, policy, OPTION_TRY)
		if (setting->number == id)
			return setting;
	for (enum option_id other = 0; other < OPTION_COUNT; other++)
		if (option_table[other].implies == &option_table[id] && policy_get(policy, other))
			return policy_get(policy, other);
	POLICY_EACH(setting, policy, OPTION_TRY)
		if (option_table[setting->number].implies == &option_table[id] &&
		    !policy->turned_off[setting->number])
			return setting;
	return NULL;
}

enum pulse_mode policy_pulse_mode(const struct policy *policy)
{
	const struct setting *named = policy_get(policy, OPTION_PULSE_MODE);

	return named ? (enum pulse_mode)named->number : PULSE_MODE_PLAYBACK;
}

enum x11_mode policy_x11_mode(const struct policy *policy)
{
	const struct setting *named = policy_get(policy, OPTION_X11_MODE);

	return named ? (enum x11_mode)named->number : X11_PRIVATE;
}

int policy_id_method(const struct policy *policy, enum id_method *method, struct error *err)
{
	const struct setting *identity = policy_get(policy, OPTION_IDENTITY);
	const struct setting *user = policy_get(policy, OPTION_USER);
	const struct setting *chosen = policy_get(policy, OPTION_METHOD);

	if (identity && user) {
		error_set(err, EINVAL, "--identity and --user each choose the UID");
		return error_remedy(err, "keep one of them");
	}
	*method = identity ? IDS_SUBUID : user ? IDS_SUDO : IDS_CALLER;
	if (!chosen)
		return 0;
	*method = (enum id_method)chosen->number;

	bool for_identity = *method == IDS_SUBUID || *method == IDS_FSU;

	if (for_identity ? identity : user)
		return 0;
	error_set(err, EINVAL, "--method %s goes with %s", chosen->text,
		  for_identity ? "--identity N" : "--user NAME");
	return error_remedy(err, "--identity takes subuid or fsu, and --user sudo or systemd");
}

const char *policy_describe(struct arena *arena, const struct setting *setting)
{
	return arena_format(
		arena, "%s%s%s%s%s%s%s", setting->source ? setting->source : "",
		setting->source ? ": " : "--", setting->option->name, setting->text ? " " : "",
		setting->text ? text_quote(arena, setting->text) : "", setting->second ? " " : "",
		setting->second ? text_quote(arena, setting->second) : "");
}

bool policy_has_auto_id(const struct policy *policy)
{
	const struct setting *id = policy_get(policy, OPTION_ID);

	return id && text_equal(id->text, POLICY_AUTO_ID);
}
