#include "feature/desktop/bus/bus.h"
#include "feature/desktop/bus/log.h"
#include "feature/desktop/bus/portal_instance.h"
#include "feature/list.h"
#include "plan/explainer.h"

static int probe(const struct policy *policy, struct facts *facts, struct error *err)
{
	probe_buses(policy, facts);

	const struct bus_address *session = &bus_facts(facts)->session;

	if (session->socket.path && !session->socket.error)
		probe_portal(facts);
	if (policy_service(policy, OPTION_TRAY) && session->text)
		probe_tray(facts);
	return 0;
}

static int prepare(const struct policy *policy, struct facts *facts, bool foresees,
		   struct error *err)
{
	const struct host_path *session = &bus_facts(facts)->session.socket;

	/* Where there is no bus, dbus-send would start one. */
	if (policy_has_auto_id(policy) && session->path && !session->error)
		probe_own_names(policy, facts);
	if (!foresees)
		portal_wake(facts);
	return 0;
}

static int plan_services(struct planner *planner)
{
	TRY(desktop_add_service(planner, OPTION_DBUS, plan_session_bus));
	TRY(desktop_add_service(planner, OPTION_DBUS_SYSTEM, plan_system_bus));
	return desktop_add_service(planner, OPTION_TRAY, plan_tray);
}

static int plan_rules(struct planner *planner)
{
	LIST_EACH(bus, bus_plan(planner->plan)->buses)
		if (bus->socket->path[0] == '/')
			desktop_hide_server(planner, bus->socket, bus->origin);
	return 0;
}

static void explain(struct explainer *explainer)
{
	LIST_EACH(bus, bus_plan(explainer->plan)->buses)
		explain_step(explainer, "proxy",
			     arena_format(explainer->arena, "%s bus", bus->name),
			     text_join(explainer->arena, &bus->flags, " "), bus->origin);
}

const struct feature bus_feature = {
	.options = FEATURE_OPTIONS(OPTION_DBUS, OPTION_DBUS_SYSTEM, OPTION_TRAY, OPTION_A11Y),
	.probe = probe,
	.prepare = prepare,
	.plan[PLAN_SERVICES] = plan_services,
	.plan[PLAN_RULES] = plan_rules,
	.explain[EXPLAIN_SIDECARS] = explain,
	.hear = portal_hear,
	.stop = bus_log_finish,
};
