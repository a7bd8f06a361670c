/* The wide sandbox in which the command is watched: its network, services and variables. */
#include <stdlib.h>

#include "base/refusal.h"
#include "feature/desktop/bus/bus.h"
#include "probe/probe.h"
#include "tool/learn/lesson.h"

static int copy(struct policy *to, const struct policy *from, enum option_id id, struct error *err)
{
	POLICY_EACH(setting, from, id)
		if (!to->turned_off[id] &&
		    (option_table[id].shape > SHAPE_VALUE || !policy_get(to, id)))
			TRY(policy_add_setting(to, *setting, err));
	return 0;
}

static int add_network(struct policy *trial, struct error *err)
{
	if (policy_get(trial, OPTION_NET))
		return 0;
	TRY(policy_add(trial, OPTION_ALLOW_HOST, "*", NULL, err));
	return policy_add(trial, OPTION_ALLOW_HOST, "*:22", NULL, err);
}

/* dbus-send would start a bus where there is none. */
static int add_bus_services(struct lesson *lesson, struct error *err)
{
	AUTO_FACTS struct facts facts = {0};

	TRY(probe_facts(lesson->trial, &facts, err));
	if (!bus_facts(&facts)->session.socket.path || bus_facts(&facts)->session.socket.error ||
	    bus_facts(&facts)->proxy.error || policy_get(lesson->trial, OPTION_DBUS_CONFIG))
		return 0;
	lesson->bus_services = bus_names_list(&lesson->arena);
	LIST_EACH(name, lesson->bus_services)
		TRY(policy_add(lesson->trial, OPTION_DBUS_TALK, *name, NULL, err));
	return 0;
}

static int add_services(struct lesson *lesson, struct error *err)
{
	struct policy *trial = lesson->trial;

	if (!policy_get(trial, OPTION_PULSE_MODE) && !trial->turned_off[OPTION_PULSE])
		TRY(policy_add(trial, OPTION_PULSE_MODE, "record", NULL, err));
	/* A private server would open its window for every command, a build too. */
	if (!policy_service(trial, OPTION_X11) && !trial->turned_off[OPTION_X11])
		TRY(policy_add(trial, OPTION_X11_MODE, "shared", NULL, err));
	OPTION_EACH_WITH(id, learning == LEARNING_TRIED)
		if (!trial->turned_off[id])
			TRY(policy_add(trial, OPTION_TRY, option_table[id].name, NULL, err));
	return trial->turned_off[OPTION_DBUS] ? 0 : add_bus_services(lesson, err);
}

int trial_prepare(struct lesson *lesson, const struct policy *earlier, struct error *err)
{
	struct policy *trial = lesson->trial;
	struct policy given = {0};

	/* The last value of a variable counts. */
	given.settings[OPTION_ENV] = trial->settings[OPTION_ENV];
	trial->settings[OPTION_ENV] = (struct policy){0}.settings[OPTION_ENV];
	TRY(copy(trial, &lesson->dev, OPTION_ENV, err));
	TRY(copy(trial, &lesson->dev, OPTION_REDACT_ENV, err));
	/* What an earlier run was refused, and what only the user can know of. */
	OPTION_EACH_WITH(id, learning == LEARNING_CARRIED)
		TRY(copy(trial, earlier, id, err));
	TRY(copy(trial, &given, OPTION_ENV, err));
	trial->is_for_learning = true;
	TRY(policy_add(trial, OPTION_MONITOR, REFUSAL_KINDS, NULL, err));
	if (!trial->turned_off[OPTION_USERNS])
		TRY(policy_add(trial, OPTION_USERNS, NULL, NULL, err));
	lesson->keeps_work = !trial->turned_off[OPTION_RESCUE];
	if (!policy_get(trial, OPTION_RESCUE))
		policy_turn_off(trial, OPTION_RESCUE);
	TRY(add_network(trial, err));
	TRY(trial_add_files(lesson, err));
	return add_services(lesson, err);
}
