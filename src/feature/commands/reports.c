#include "feature/commands/reports.h"

#include <string.h>

#include "base/fd.h"
#include "proxy/guard/guard.h"
#include "run/usage.h"

/* The guard takes every address for refused, even after a host was granted. */
static void pass_on(const struct inspector *inspector, struct refusal refusal)
{
	if (refusal.kind != REFUSAL_NET || inspector->plan->guard.sees_addresses)
		report_refusal(inspector->report, &inspector->plan->guard, refusal);
}

/* It parses what the command controls, so what it says is only ever passed on. */
void guard_reports_hear(struct guard_reports *reports)
{
	struct inspector *inspector = &reports->inspector;
	const struct plan_guard *guard = &inspector->plan->guard;
	struct message message;
	struct error ignored;

	reports->has_died = message_receive(reports->socket, messages_from_guard, PHASE_ONLY,
					    &message, &ignored) < 0;
	if (reports->has_died || message.type == GUARD_DONE)
		fd_close(&reports->socket);
	else if (message.type == GUARD_DENIED)
		report_denial(inspector->report, guard, message.value);
	else if (message.type == GUARD_REFUSAL)
		pass_on(inspector, refusal_from(&message));
	else if (message.data[0] != '/' || !memchr(message.data, '\0', sizeof(message.data)))
		return;
	else if (guard->records)
		usage_add_path(inspector->report->request->usage, message.data, message.value);
	else
		inspector_add(inspector, message.data, (enum path_intent)message.value);
}

void guard_reports_catch_up(struct guard_reports *reports)
{
	/* More than a socket holds: a guard that keeps talking cannot hold us. */
	for (int left = 4096;
	     left > 0 && reports->socket >= 0 && message_is_waiting(reports->socket); left--)
		guard_reports_hear(reports);
}
