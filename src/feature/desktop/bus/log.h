/* Reads refusals out of xdg-dbus-proxy's log. The command chooses some of its text. */
#pragma once

#include "policy/bus.h"
#include "run/report.h"

struct bus_log {
	/* The last message from the command, if it was a call. */
	char destination[BUS_LONGEST_NAME + 1];
	char method[2 * BUS_LONGEST_NAME + 2];
	/* The last name that it was not allowed to own. */
	char wanted_name[BUS_LONGEST_NAME + 1];
	int64_t wanted_at;
};

/* Returns whether the user is to see the line too. */
bool bus_log_hear(struct bus_log *log, const char *line, const struct plan *plan,
		  struct report *report);

/* Call this when the command has ended. Says so if a name may be the reason. */
void bus_log_finish(const struct bus_log *log, struct report *report);
