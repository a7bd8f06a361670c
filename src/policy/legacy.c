/* The configuration format of Fortify 0.0.10. */

#include "base/json.h"
#include "base/text.h"
#include "policy/profile.h"

enum {
	ENABLES_WAYLAND = 1,
	ENABLES_X11 = 2,
	ENABLES_DBUS = 4,
	ENABLES_PULSE = 8,
	ENABLES_ALL = 15,
};

static int turn_on_if(struct policy *policy, bool condition, enum option_id id, struct error *err)
{
	return condition ? policy_add(policy, id, NULL, NULL, err) : 0;
}

static int turn_on_in_mode(struct policy *policy, enum option_id mode, const char *value,
			   struct error *err)
{
	TRY(policy_add(policy, option_id(option_table[mode].implies), NULL, NULL, err));
	return policy_add(policy, mode, value, NULL, err);
}

/* That version wrote "" for what was not set. */
static int take_text(struct policy *policy, const cJSON *object, const char *key, enum option_id id,
		     struct error *err)
{
	const char *text = "";

	TRY(json_get_text(&policy->arena, object, key, &text, err));
	return *text ? policy_add(policy, id, text, NULL, err) : 0;
}

static int take_share(struct policy *policy, const cJSON *entry, struct error *err)
{
	struct setting setting = {.text = "", .second = ""};
	bool writes = false;
	bool is_required = false;

	if (!cJSON_IsObject(entry))
		return json_refuse_type("filesystem", entry, "a list of objects", err);
	TRY(json_check_keys(entry, "src dst write dev require", err));
	TRY(json_get_text(&policy->arena, entry, "src", &setting.text, err));
	TRY(json_get_text(&policy->arena, entry, "dst", &setting.second, err));
	TRY(json_get_bool(entry, "write", &writes, err));
	TRY(json_get_bool(entry, "dev", &setting.devices, err));
	TRY(json_get_bool(entry, "require", &is_required, err));
	writes |= setting.devices;
	setting.is_optional = !is_required;
	if (*setting.second && !text_equal(setting.second, setting.text)) {
		setting.option = &option_table[writes ? OPTION_RW_AT : OPTION_RO_AT];
	} else {
		setting.option = &option_table[setting.devices ? OPTION_DEVICE
					       : writes	       ? OPTION_RW
							       : OPTION_RO];
		setting.second = NULL;
	}
	return policy_add_setting(policy, setting, err);
}

static int take_files(struct policy *policy, const cJSON *sandbox, struct error *err)
{
	const cJSON *shares = NULL;
	const cJSON *links = NULL;
	text_list overrides = {0};

	TRY(json_get_list(sandbox, "filesystem", &shares, err));
	TRY(json_get_list(sandbox, "symlink", &links, err));
	TRY(json_get_texts(&policy->arena, sandbox, "override", &overrides, err));
	for (const cJSON *share = shares ? shares->child : NULL; share; share = share->next)
		TRY(take_share(policy, share, err));
	LIST_EACH(path, overrides)
		TRY(policy_add(policy, OPTION_TMPFS, *path, NULL, err));
	return links ? profile_apply_option(policy, &option_table[OPTION_SYMLINK], links, err) : 0;
}

static int take_sandbox(struct policy *policy, const cJSON *sandbox, struct error *err)
{
	const cJSON *variables = NULL;
	bool nests = false;
	bool net = false;
	bool keeps_session = false;
	bool wayland = false;

	TRY(json_check_keys(
		sandbox,
		"hostname userns net no_new_session wayland env filesystem symlink override", err));
	TRY(take_text(policy, sandbox, "hostname", OPTION_HOSTNAME, err));
	TRY(json_get_bool(sandbox, "userns", &nests, err));
	TRY(json_get_bool(sandbox, "net", &net, err));
	TRY(json_get_bool(sandbox, "no_new_session", &keeps_session, err));
	TRY(json_get_bool(sandbox, "wayland", &wayland, err));
	TRY(json_get_object(sandbox, "env", &variables, err));
	TRY(turn_on_if(policy, nests, OPTION_NEST, err));
	TRY(turn_on_if(policy, net, OPTION_NET, err));
	TRY(turn_on_if(policy, !keeps_session, OPTION_NEW_SESSION, err));
	if (wayland)
		TRY(policy_add(policy, OPTION_WAYLAND_MODE, "fd", NULL, err));
	if (variables)
		TRY(profile_apply_option(policy, &option_table[OPTION_ENV], variables, err));
	return take_files(policy, sandbox, err);
}

static int take_services(struct policy *policy, const cJSON *confinement, struct error *err)
{
	const cJSON *mask = cJSON_GetObjectItemCaseSensitive(confinement, "enablements");
	const int enabled = mask ? mask->valueint : 0;
	const cJSON *session = NULL;
	const cJSON *system = NULL;

	if (mask && (!cJSON_IsNumber(mask) || mask->valuedouble != (enabled & ENABLES_ALL)))
		return json_refuse_type(
			"enablements", mask,
			"a sum of 1 (Wayland), 2 (X11), 4 (D-Bus) and 8 (PulseAudio)", err);
	TRY(json_get_object(confinement, "session_bus", &session, err));
	TRY(json_get_object(confinement, "system_bus", &system, err));
	/* In this format the two name the caller's own X server, and the whole sound server. */
	if (enabled & ENABLES_X11)
		TRY(turn_on_in_mode(policy, OPTION_X11_MODE, "shared", err));
	if (enabled & ENABLES_PULSE)
		TRY(turn_on_in_mode(policy, OPTION_PULSE_MODE, "full", err));
	TRY(turn_on_if(policy, enabled & ENABLES_WAYLAND, OPTION_WAYLAND, err));
	if (!(enabled & ENABLES_WAYLAND) && policy_get(policy, OPTION_WAYLAND_MODE))
		policy_turn_off(policy, OPTION_WAYLAND);
	if (!(enabled & ENABLES_DBUS))
		return 0;
	TRY(policy_add(policy, OPTION_DBUS, NULL, NULL, err));
	if (system)
		TRY(profile_apply_option(policy, &option_table[OPTION_DBUS_SYSTEM], system, err));
	if (session)
		return profile_apply_option(policy, &option_table[OPTION_DBUS_CONFIG], session,
					    err);
	return turn_on_if(policy, policy_get(policy, OPTION_ID), OPTION_MPRIS, err);
}

/* NOLINTNEXTLINE(misc-no-recursion): the built-in profile is not in this format. */
int profile_apply_legacy(struct policy *policy, const cJSON *object, struct error *err)
{
	const cJSON *confinement = NULL;
	const cJSON *sandbox = NULL;

	TRY(json_check_keys(object, "id user command method confinement", err));
	TRY(json_get_object(object, "confinement", &confinement, err));
	TRY(json_check_keys(confinement, "sandbox system_bus session_bus enablements", err));
	TRY(json_get_object(confinement, "sandbox", &sandbox, err));
	TRY(sandbox ? take_sandbox(policy, sandbox, err)
		    : profile_load_named(policy, "permissive", err));
	TRY(take_text(policy, object, "id", OPTION_ID, err));
	TRY(take_text(policy, object, "user", OPTION_USER, err));
	if (policy_get(policy, OPTION_USER))
		TRY(take_text(policy, object, "method", OPTION_METHOD, err));
	TRY(take_services(policy, confinement, err));
	TRY(policy_add(policy, OPTION_LINGER, "5s", NULL, err));
	return profile_apply_command(policy, object, err);
}
