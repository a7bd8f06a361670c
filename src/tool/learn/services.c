/* All that is learned but for paths: desktop services, hosts, bus names and refused calls. */
#include <fnmatch.h>

#include "base/text.h"
#include "feature/network/network.h"
#include "policy/profile.h"
#include "policy/remedy.h"
#include "tool/learn/lesson.h"

static bool has_used(const struct lesson *lesson, const char *pattern, bool is_socket)
{
	LIST_EACH(use, lesson->usage.paths)
		if ((*use)->done & ~(1U << INTENT_LOOK) && (*use)->is_socket == is_socket &&
		    fnmatch(pattern, (*use)->path, FNM_EXTMATCH) == 0)
			return true;
	return false;
}

static void need(struct lesson *lesson, const struct policy *policy, enum option_id id,
		 const char *key, const char *value)
{
	if (!policy_service(policy, id) && !policy->turned_off[id])
		draft_add(lesson, key ? key : option_table[id].name, value);
}

bool services_had_window(const struct lesson *lesson)
{
	return has_used(lesson, "*/wayland-*", true) || has_used(lesson, "/tmp/.X11-unix/*", true);
}

static void learn_sound(struct lesson *lesson, const struct policy *policy)
{
	const bool sound = has_used(lesson, "*/pulse/native", true);

	if (sound && policy->turned_off[OPTION_PULSE])
		draft_omit(lesson, "sound, since the profile turns \"pulse\" off");
	else if (lesson->usage.has_recorded && !policy_get(policy, OPTION_PULSE_MODE))
		draft_add(lesson, "pulse-mode", "record");
	else if (sound)
		need(lesson, policy, OPTION_PULSE, NULL, NULL);
	else if (lesson->starts_app && !policy_get(policy, OPTION_PULSE) &&
		 !policy_get(policy, OPTION_PULSE_MODE))
		draft_turn_off(lesson, "pulse");
}

static void learn_desktop(struct lesson *lesson, const struct policy *policy)
{
	if (has_used(lesson, "*/wayland-*", true))
		need(lesson, policy, OPTION_WAYLAND, NULL, NULL);
	if (has_used(lesson, "/tmp/.X11-unix/*", true))
		need(lesson, policy, OPTION_X11, NULL, NULL);
	if (services_had_window(lesson))
		need(lesson, policy, OPTION_THEME, NULL, NULL);
	/* Programs take these if they are there, and most do without. */
	if (has_used(lesson, "*/@(bus|session)", true))
		need(lesson, policy, OPTION_DBUS, "try", "dbus");
	if (has_used(lesson, "/dev/@(dri/*|nvidia*)", false))
		need(lesson, policy, OPTION_GPU, "try", "gpu");
	learn_sound(lesson, policy);
	if (has_used(lesson, "*/cups.sock", true))
		need(lesson, policy, OPTION_PRINT, "try", "print");
	if (has_used(lesson, "/proc/self/uid_map", false) && !policy_get(policy, OPTION_NEST))
		need(lesson, policy, OPTION_USERNS, NULL, NULL);
}

static struct ruling judge(const host_rule_list *rules, const char *text)
{
	struct host_rule host;
	struct error ignored;

	if (host_rule_parse(text, &host, &ignored) < 0)
		return (struct ruling){.allows = true};
	return hosts_judge(rules,
			   &(struct destination){.name = host.kind == HOST_NAME ? host.name : NULL,
						 .ip = host.range.start},
			   host.port);
}

/* Takes those that a built-in list has out of HOSTS, if they are a fair part of that list. */
static void extend_for_hosts(struct lesson *lesson, const char *name, text_list *hosts)
{
	AUTO_POLICY struct policy profile = {0};
	host_rule_list rules = {0};
	text_list others = {0};
	struct error ignored;

	profile_load_named(&profile, name, &ignored);
	POLICY_EACH(setting, &profile, OPTION_ALLOW_HOST)
		LIST_ADD(&profile.arena, rules, *setting->host);
	LIST_EACH(host, *hosts)
		if (!judge(&rules, *host).allows)
			LIST_ADD(&lesson->arena, others, *host);
	if (others.count == hosts->count || (hosts->count - others.count) * 4 < rules.count)
		return;
	draft_add(lesson, "extends", name);
	*hosts = others;
}

static void learn_hosts(struct lesson *lesson, const struct plan *plan)
{
	static const char *const lists[] = {"npm", "pypi", "crates", "go", "maven", "github"};
	text_list hosts = {0};

	LIST_EACH(host, lesson->usage.hosts) {
		const struct ruling ruling = judge(&relay_plan(plan)->rules, *host);

		/* Only --host-port leads to the loopback. */
		if (fnmatch("@(|127.*|\\[::1]|localhost):+([0-9])", *host, FNM_EXTMATCH) != 0 &&
		    !ruling.allows && !ruling.denial)
			LIST_ADD(&lesson->arena, hosts, *host);
	}
	for (size_t i = 0; i < COUNT_OF(lists); i++)
		extend_for_hosts(lesson, lists[i], &hosts);
	text_sort(&hosts);
	LIST_EACH(host, hosts)
		draft_add(lesson, "allow-host", *host);
}

/* A command that has succeeded did not need what it was refused. */
static void learn_refusals(struct lesson *lesson)
{
	LIST_EACH(refusal, lesson->usage.refusals) {
		const char *remedy = remedy_describe(&lesson->arena, &refusal->remedy);
		const struct option *option = remedy_option(&refusal->remedy);
		const char *value = option ? remedy_value(&refusal->remedy) : NULL;
		const enum option_id id = option ? option_id(option) : OPTION_COUNT;

		/* Toolkits ask for the others by habit. */
		if (refusal->kind == REFUSAL_DBUS && id != OPTION_DBUS_OWN && id != OPTION_TRAY &&
		    (id != OPTION_DBUS_TALK ||
		     fnmatch("*@(secrets|kwallet|systemd1|Flatpak)*", value, FNM_EXTMATCH) != 0))
			continue;
		if (option && lesson->has_failed && !option->needs_consent) {
			draft_add(lesson, option->name, value);
			LIST_ADD(&lesson->arena, lesson->retries,
				 remedy_flag(&lesson->arena, &refusal->remedy));
		} else {
			draft_omit(lesson, "%s, which was refused%s%s", refusal->subject,
				   *remedy ? "; to allow it, " : "", remedy);
		}
	}
}

void services_learn(struct lesson *lesson, const struct baseline *baseline)
{
	const text_list called =
		bus_names_called(&lesson->arena, &lesson->bus_services, &lesson->usage.bus_callees);

	learn_desktop(lesson, &baseline->policy);
	if (!policy_get(&baseline->policy, OPTION_NET))
		learn_hosts(lesson, &baseline->plan);
	LIST_EACH(name, called)
		draft_add(lesson, "dbus-talk", *name);
	learn_refusals(lesson);
}
