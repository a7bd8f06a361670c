/* How a command has ended. */
#include <string.h>
#include <sys/wait.h>

#include "run/run.h"

void outcome_hear(struct run_outcome *outcome, const struct message *message)
{
	struct command_usage usage;

	if (message->type == INIT_USAGE) {
		memcpy(&usage, message->data, sizeof(usage));
		outcome->wall_ms = usage.wall_ms;
		outcome->cpu_ms = usage.cpu_ms;
		outcome->peak_bytes = usage.peak_bytes;
	} else if (message->type == INIT_EXITED && !outcome->has_exited) {
		outcome->has_exited = true;
		outcome->wait_status = message->value;
	} else if (message->type == INIT_REASON && !outcome->has_exited && !outcome->reason &&
		   (unsigned int)message->value < END_REASON_COUNT) {
		outcome->reason = (enum end_reason)message->value;
	}
}

const char *outcome_reason(const struct run_outcome *outcome)
{
	static const char *const words[END_REASON_COUNT] = {
		[END_TIMEOUT] = "timeout", [END_CPU] = "cpu",	[END_MEMORY] = "memory",
		[END_OUTPUT] = "output",   [END_DISK] = "disk", [END_CANCELLED] = "cancelled"};

	if (outcome->reason)
		return words[outcome->reason];
	return WIFSIGNALED(outcome->wait_status) ? "signal" : "exit";
}
