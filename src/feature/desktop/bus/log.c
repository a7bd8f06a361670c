#include "feature/desktop/bus/log.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "feature/desktop/bus/bus.h"
#include "policy/bus.h"
#include "run/launcher.h"
#include "run/usage.h"

#define BUS_ITSELF "org.freedesktop.DBus"

enum {
	/* A program that takes itself for a second instance is gone sooner. */
	GIVING_UP_MS = 3000
};

struct bus_log {
	/* The last message from the command, if it was a call. */
	char destination[BUS_LONGEST_NAME + 1];
	char method[2 * BUS_LONGEST_NAME + 2];
	/* The last name that it was not allowed to own. */
	char wanted_name[BUS_LONGEST_NAME + 1];
	int64_t wanted_at;
};

DECLARE_PART(launcher, bus_log);

static const char *remedy_for(struct arena *arena, const struct plan *plan, const char *option,
			      const char *name)
{
	const char *session = text_equal(name, "org.kde.StatusNotifierWatcher") ||
					      (text_after(name, "org.kde.StatusNotifierItem-") &&
					       !plan->has_service[OPTION_TRAY])
				      ? "add --tray"
			      : text_equal(name, "org.a11y.Bus")
				      ? "add --a11y"
				      : arena_format(arena, "add %s %s", option, name);

	/* The log does not say which bus a line is about. */
	if (!plan->has_service[OPTION_DBUS_SYSTEM])
		return session;
	if (!plan->has_service[OPTION_DBUS])
		return "add it to the policy of --dbus-system";
	return arena_format(arena, "%s, or add it to the policy of --dbus-system", session);
}

static void refuse(const struct plan *plan, struct report *report, const char *what,
		   const char *option, const char *name)
{
	AUTO_ARENA struct arena arena = {0};

	if (plan_monitors(plan, REFUSAL_DBUS))
		report_refusal(report,
			       refusal_of(REFUSAL_DBUS, arena_format(&arena, "%s %s", what, name),
					  "the bus policy",
					  remedy_for(&arena, plan, option, name)));
}

/* Programs go on without these. */
static bool is_optional(const char *name)
{
	return text_after(name, "org.mpris.") || strstr(name, ".StatusNotifierItem-");
}

/* The bus itself was asked something about NAME. */
static void hear_refused_name(struct bus_log *log, const char *name, const struct plan *plan,
			      struct report *report)
{
	if (text_equal(log->method, BUS_ITSELF ".StartServiceByName"))
		refuse(plan, report, "a call to", "--dbus-talk", name);
	else if (text_equal(log->method, BUS_ITSELF ".GetNameOwner") ||
		 text_equal(log->method, BUS_ITSELF ".NameHasOwner"))
		refuse(plan, report, "a look at", "--dbus-see", name);
	if (!text_equal(log->method, BUS_ITSELF ".RequestName"))
		return;
	refuse(plan, report, "the bus name", "--dbus-own", name);
	if (plan_monitors(plan, REFUSAL_DBUS) || is_optional(name))
		return;
	snprintf(log->wanted_name, sizeof(log->wanted_name), "%s", name);
	log->wanted_at = clock_milliseconds();
}

static bool is_name(const char *name)
{
	struct error ignored;

	return !strchr(name, '*') && bus_check_name(name, &ignored) == 0;
}

/*
 * "C12: " starts a message from the command, and "B12: " one from the bus. A serial number from
 * 2^31 is printed as negative, as are those of the proxy's own messages from version 0.1.6.
 */
static const char *after_serial(const char *line)
{
	return *line == 'B' || *line == 'C'
		       ? text_after(line + 1 + strspn(line + 1, "-" TEXT_DIGITS), ": ")
		       : NULL;
}

static bool hear(struct launcher *launcher, const char *line)
{
	struct bus_log *log = bus_log_to_fill(launcher);
	const struct plan *plan = launcher->plan;
	struct report *report = launcher->report;
	const char *message = after_serial(line);
	char name[BUS_LONGEST_NAME + 1];

	if (message) {
		if (sscanf(message, "-> %255s call %511s", log->destination, log->method) != 2)
			*log->destination = *log->method = '\0';
		else if (*line == 'C')
			usage_add_bus_call(report->request->usage, log->destination);
	} else if (sscanf(line, "Filtering message due to arg0 %255[^,]", name) == 1) {
		if (is_name(name))
			hear_refused_name(log, name, plan, report);
	} else if (text_after(line, "*HIDDEN*") || text_after(line, "*DENIED*")) {
		if (is_name(log->destination) && !text_equal(log->destination, BUS_ITSELF))
			refuse(plan, report, "a call to", "--dbus-talk", log->destination);
	} else if (*line != '*' && !text_after(line, "Filtering message")) {
		return true;
	}
	return bus_plan(plan)->shows_log;
}

const struct sidecar_hooks bus_log_hooks = {.hear = hear};

void bus_log_finish(struct launcher *launcher)
{
	const struct bus_log *log = bus_log(launcher);
	AUTO_ARENA struct arena arena = {0};

	if (*log->wanted_name && clock_until(log->wanted_at + GIVING_UP_MS) > 0)
		report_say(
			launcher->report, RUN_HINT,
			arena_format(
				&arena,
				"the command ended just after it was refused the bus name %s; if it needs that, add --dbus-own %s",
				log->wanted_name, log->wanted_name));
}
