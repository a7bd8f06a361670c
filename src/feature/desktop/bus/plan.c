/* --dbus and --dbus-system: what the application gets. */
#include <errno.h>
#include <string.h>

#include "feature/desktop/bus/bus.h"
#include "feature/desktop/bus/log.h"
#include "feature/list.h"
#include "policy/bus.h"

int planner_need_bus(struct planner *planner, const struct bus_address *address,
		     const char *variable, const char *origin)
{
	const char *remedy = arena_format(planner->arena,
					  "start the bus, or set %s to unix:path=SOCKET", variable);

	if (!address->socket.path) {
		error_set(planner->err, EAFNOSUPPORT, "%s: %s=%s names no Unix socket", origin,
			  variable, address->text);
		error_remedy(planner->err, "%s", remedy);
		return error_classify(planner->err, ERROR_ABSENT);
	}
	TRY(planner_need_server(planner, &address->socket, origin, remedy));
	if (planner->plan->ids.inside_uid != planner->plan->ids.uid) {
		error_set(planner->err, EINVAL,
			  "%s: the bus turns away a client whose UID is not yours, as with %s",
			  origin, planner->plan->ids.inside_origin);
		return error_remedy(planner->err, "keep one of them");
	}
	if (!bus_facts(planner->facts)->proxy.error)
		return 0;
	error_set(planner->err, ENOENT, "%s: xdg-dbus-proxy, which filters the bus, is not on PATH",
		  origin);
	error_remedy(planner->err, "install it: apt install xdg-dbus-proxy");
	return error_classify(planner->err, ERROR_ABSENT);
}

static void add_proxy(struct planner *planner, const char *origin)
{
	bus_plan_to_fill(planner->plan)->flatpak_info = desktop_flatpak_info(planner);
	planner_add_sidecar(planner, SIDECAR_BUS_PROXY,
			    (struct plan_sidecar){.name = "xdg-dbus-proxy",
						  .program = &bus_facts(planner->facts)->proxy,
						  .service = "bus",
						  .origin = origin,
						  .plan = plan_bus_proxy,
						  .hooks = &bus_log_hooks});
	planner_import(planner, SIDECAR_BUS_PROXY,
		       (struct mount_op){
			       .rank = RANK_DEFAULT, .target = FILTERED_BUSES, .origin = origin});
}

void planner_add_bus(struct planner *planner, struct filtered_bus bus,
		     const struct bus_policy *policy, const char *variable, const char *link)
{
	struct arena *arena = planner->arena;
	const char *socket = path_join(arena, FILTERED_BUSES, bus.name);

	if (bus_plan_to_fill(planner->plan)->buses.count == 0)
		add_proxy(planner, bus.origin);
	LIST_EACH(rule, policy->rules)
		LIST_ADD(arena, bus.flags, *rule);
	if (!policy->unfiltered)
		LIST_ADD(arena, bus.flags, "--filter");
	if (policy->log || policy_get(planner->policy, OPTION_DBUS_LOG)) {
		LIST_ADD(arena, bus.flags, "--log");
		bus_plan_to_fill(planner->plan)->shows_log = true;
	}
	LIST_ADD(arena, bus_plan_to_fill(planner->plan)->buses, bus);
	planner_rely_on(planner, bus.socket, bus.origin);
	planner_link(planner, link, socket, bus.origin);
	planner_variable(planner, variable, arena_format(arena, "unix:path=%s", socket),
			 bus.origin);
}

struct filtered_bus *planner_session_bus(struct planner *planner)
{
	LIST_EACH(bus, bus_plan_to_fill(planner->plan)->buses)
		if (text_equal(bus->name, "session"))
			return bus;
	return NULL;
}

static struct bus_policy default_policy(struct planner *planner)
{
	static const char *const rules[] = {
		"--talk=org.freedesktop.DBus",
		"--talk=org.freedesktop.Notifications",
		"--call=org.freedesktop.portal.*=*",
		"--broadcast=org.freedesktop.portal.*=@/org/freedesktop/portal/*",
	};
	struct bus_policy policy = {0};

	for (size_t i = 0; i < COUNT_OF(rules); i++)
		LIST_ADD(planner->arena, policy.rules, rules[i]);
	LIST_EACH(name, bus_facts(planner->facts)->own_names)
		LIST_ADD(planner->arena, policy.rules,
			 arena_format(planner->arena, "--own=%s", *name));
	LIST_EACH(name, bus_facts(planner->facts)->taken_names)
		LIST_ADD(planner->arena, bus_plan_to_fill(planner->plan)->taken_names,
			 arena_text(planner->arena, *name));
	if (policy_get(planner->policy, OPTION_ID) && !policy_has_auto_id(planner->policy))
		LIST_ADD(planner->arena, policy.rules,
			 arena_format(planner->arena, "--own=%s.*", desktop_application(planner)));
	return policy;
}

static text_list asked_rules(struct planner *planner)
{
	struct arena *arena = planner->arena;
	text_list rules = {0};

	POLICY_EACH_WITH(setting, planner->policy, bus_right)
		LIST_ADD(arena, rules,
			 arena_format(arena, "--%s=%s", setting->option->bus_right, setting->text));
	if (policy_get(planner->policy, OPTION_MPRIS))
		LIST_ADD(arena, rules,
			 arena_format(arena, "--own=org.mpris.MediaPlayer2.%s.*",
				      desktop_application(planner)));
	return rules;
}

int plan_session_bus(struct planner *planner, const char *origin)
{
	const struct bus_facts *facts = bus_facts(planner->facts);
	const struct setting *file = policy_get(planner->policy, OPTION_DBUS_CONFIG);
	struct bus_policy policy = file ? *file->bus : default_policy(planner);
	const char *variable = "DBUS_SESSION_BUS_ADDRESS";
	struct plan *plan = planner->plan;

	if (policy_get(planner->policy, OPTION_MPRIS) && !policy_get(planner->policy, OPTION_ID)) {
		error_set(planner->err, EINVAL, "--mpris: the player's name is made from an ID");
		return error_remedy(planner->err, "add --id APP_ID");
	}
	TRY(planner_need_bus(planner, &facts->session, variable, origin));
	planner_add_bus(planner,
			(struct filtered_bus){.name = "session",
					      .socket = &facts->session.socket,
					      .flags = asked_rules(planner),
					      .origin = origin},
			&policy, variable, planner_runtime_path(planner, "bus"));
	plan_portals(
		planner,
		&bus_plan_to_fill(plan)->buses.items[bus_plan_to_fill(plan)->buses.count - 1].flags,
		origin);
	return 0;
}

int plan_system_bus(struct planner *planner, const char *origin)
{
	const struct bus_address *address = &bus_facts(planner->facts)->system;
	const char *variable = "DBUS_SYSTEM_BUS_ADDRESS";

	TRY(planner_need_bus(planner, address, variable, origin));
	planner_add_bus(planner,
			(struct filtered_bus){
				.name = "system", .socket = &address->socket, .origin = origin},
			policy_get(planner->policy, OPTION_DBUS_SYSTEM)->bus, variable,
			"/run/dbus/system_bus_socket");
	return 0;
}
