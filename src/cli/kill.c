/* fortify kill */
#include <errno.h>
#include <signal.h>
#include <string.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/print.h"
#include "run/remote.h"

/* 0 if TEXT is no signal. */
static int signal_of(const char *text)
{
	const char *name = strncasecmp(text, "SIG", 3) == 0 ? text + 3 : text;
	int64_t number = 0;

	if (text_to_number(text, SIGRTMAX, &number))
		return (int)number;
	for (int known = 1; known < NSIG; known++)
		if (sigabbrev_np(known) && strcasecmp(sigabbrev_np(known), name) == 0)
			return known;
	return 0;
}

static int run(const struct invocation *invocation, struct error *err)
{
	const char *typed = invocation->flags[0].given;

	if (!typed) {
		TRY(remote_end(invocation->sandbox, err));
		print_rescued();
		return 0;
	}
	if (signal_of(typed))
		return remote_signal(invocation->sandbox, signal_of(typed), err);
	error_set(err, EINVAL, "--signal %s: not a signal", typed);
	return error_remedy(err, "give a name or a number: TERM, SIGHUP, 10");
}

const struct command command_kill = {
	.name = "kill",
	.usage = "NAME [--signal SIG]",
	.summary = "End a running sandbox, and wait until it is gone.",
	.takes_sandbox = true,
	.flags = (const struct flag[]){{.name = "signal",
					.letter = 's',
					.placeholder = "SIG",
					.help = "only send its command this signal"},
				       {0}},
	.run = run,
};
