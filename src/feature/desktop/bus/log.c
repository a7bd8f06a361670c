#include "feature/desktop/bus/log.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "feature/desktop/bus/bus.h"
#include "policy/bus.h"
#include "policy/remedy.h"
#include "run/launcher.h"
#include "run/usage.h"

#define BUS_ITSELF "org.freedesktop.DBus"

enum {
	/* A program that takes itself for a second instance is gone sooner. */
	GIVING_UP_MS = 3000
};

/* The values of its records, each of which is a name. */
enum {
	RECORD_CALLEE,
	RECORD_WANTED,
};

/* In the reader: the last message from the command, if it was a call. */
static struct {
	char destination[BUS_LONGEST_NAME + 1];
	char method[2 * BUS_LONGEST_NAME + 2];
} last;

struct bus_log {
	/* The last name that it was not allowed to own. */
	char wanted_name[BUS_LONGEST_NAME + 1];
	int64_t wanted_at;
};

DECLARE_PART(launcher, bus_log);

static struct remedy remedy_for(struct arena *arena, const struct plan *plan, enum option_id option,
				const char *name)
{
	const bool is_for_tray = text_equal(name, "org.kde.StatusNotifierWatcher") ||
				 (text_after(name, "org.kde.StatusNotifierItem-") &&
				  !plan->has_service[OPTION_TRAY]);
	const struct remedy session = is_for_tray ? remedy_adding(OPTION_TRAY, NULL)
				      : text_equal(name, "org.a11y.Bus")
					      ? remedy_adding(OPTION_A11Y, NULL)
					      : remedy_adding(option, name);

	/* The log does not say which bus a line is about. */
	if (!plan->has_service[OPTION_DBUS_SYSTEM])
		return session;
	if (!plan->has_service[OPTION_DBUS])
		return remedy_advising("add it to the policy of --dbus-system");
	return remedy_advising(arena_format(arena, "%s, or add it to the policy of --dbus-system",
					    remedy_describe(arena, &session)));
}

static void refuse(const struct plan *plan, int socket, const char *what, enum option_id option,
		   const char *name)
{
	AUTO_ARENA struct arena arena = {0};

	if (plan_monitors(plan, REFUSAL_DBUS))
		log_send_refusal(socket, refusal_with(REFUSAL_DBUS,
						      arena_format(&arena, "%s %s", what, name),
						      "the bus policy",
						      remedy_for(&arena, plan, option, name)));
}

/* Programs go on without these. */
static bool is_optional(const char *name)
{
	return text_after(name, "org.mpris.") || strstr(name, ".StatusNotifierItem-");
}

/* The bus itself was asked something about NAME. */
static void hear_refused_name(const struct plan *plan, int socket, const char *name)
{
	if (text_equal(last.method, BUS_ITSELF ".StartServiceByName"))
		refuse(plan, socket, "a call to", OPTION_DBUS_TALK, name);
	else if (text_equal(last.method, BUS_ITSELF ".GetNameOwner") ||
		 text_equal(last.method, BUS_ITSELF ".NameHasOwner"))
		refuse(plan, socket, "a look at", OPTION_DBUS_SEE, name);
	if (!text_equal(last.method, BUS_ITSELF ".RequestName"))
		return;
	refuse(plan, socket, "the bus name", OPTION_DBUS_OWN, name);
	if (!plan_monitors(plan, REFUSAL_DBUS) && !is_optional(name))
		log_send_text(socket, LOG_RECORD, RECORD_WANTED, name);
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

static bool parse(const struct launcher *launcher, int socket, const char *line)
{
	const struct plan *plan = launcher->plan;
	const char *message = after_serial(line);
	char name[BUS_LONGEST_NAME + 1];

	if (message) {
		if (sscanf(message, "-> %255s call %511s", last.destination, last.method) != 2)
			*last.destination = *last.method = '\0';
		else if (*line == 'C' && launcher->report->request->usage)
			log_send_text(socket, LOG_RECORD, RECORD_CALLEE, last.destination);
	} else if (sscanf(line, "Filtering message due to arg0 %255[^,]", name) == 1) {
		if (is_name(name))
			hear_refused_name(plan, socket, name);
	} else if (text_after(line, "*HIDDEN*") || text_after(line, "*DENIED*")) {
		if (is_name(last.destination) && !text_equal(last.destination, BUS_ITSELF))
			refuse(plan, socket, "a call to", OPTION_DBUS_TALK, last.destination);
	} else if (*line != '*' && !text_after(line, "Filtering message")) {
		return true;
	}
	return bus_plan(plan)->shows_log;
}

static void take(struct launcher *launcher, struct message *message)
{
	struct bus_log *log = bus_log_to_fill(launcher);

	message->data[BUS_LONGEST_NAME] = '\0';
	if (message->value == RECORD_CALLEE) {
		usage_add_bus_call(launcher->report->request->usage, message->data);
	} else {
		memcpy(log->wanted_name, message->data, sizeof(log->wanted_name));
		log->wanted_at = clock_milliseconds();
	}
}

const struct sidecar_hooks bus_log_hooks = {.parse = parse, .take = take};

void bus_log_finish(struct launcher *launcher)
{
	const struct bus_log *log = bus_log(launcher);
	AUTO_ARENA struct arena arena = {0};

	if (!*log->wanted_name || clock_until(log->wanted_at + GIVING_UP_MS) <= 0)
		return;
	report_say(
		launcher->report, RUN_HINT,
		arena_format(
			&arena, "the command ended just after it was refused the bus name %s%s",
			log->wanted_name,
			bus_patterns_have(&bus_plan(launcher->plan)->taken_names, log->wanted_name)
				? ", which belongs to a program outside this sandbox; if that is the same application, close it, and give it a launcher: fortify launcher add APP"
				: arena_format(&arena, "; if it needs that, add --dbus-own %s",
					       log->wanted_name)));
}
