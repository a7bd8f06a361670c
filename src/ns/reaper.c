/* Init's life after the start: reap, obey the launcher, report, and end what is left. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "ns/descendants.h"
#include "ns/state.h"

enum {
	REAPING_MS = 1000, /* How long init waits for those that it has killed. */
	KILL_AGAIN_MS = 5, /* A guest kills one by one, and so may miss the newest. */
};

enum stage {
	STAGE_RUNNING,
	STAGE_LINGERING, /* The command and all that joined have exited; the others may finish. */
	STAGE_ENDING,	 /* They have had SIGTERM. */
	STAGE_KILLING,	 /* And SIGKILL. They are reaped so that their usage counts. */
	STAGE_OVER,
};

struct reaper {
	struct init *init;
	const struct command_limits *limits;
	enum stage stage;
	int guard; /* The socket to it, while that is listened to. */
	bool has_exited;
	bool has_lost_launcher;
	struct arena arena;
	LIST(pid_t) joined; /* The guests that the sandbox waits for, as it does for the command. */
	int64_t deadline;   /* Of the stage. */
	int64_t time_limit; /* 0 if there is none, or no longer. */
	pid_t parked_group; /* The terminal's foreground group while the job is in the background.
			     */
};

/*
 * After a lost report, init exits without hanging up first. The launcher would kill it on a
 * hang-up, and take that for the way in which the command has ended.
 */
static void tell_launcher(struct reaper *reaper, int type, int value)
{
	if (message_offer(reaper->init->socket, type, value) < 0 && error_may_pass(errno))
		reaper->has_lost_launcher = true;
}

static void signal_all(const struct init *init, int number)
{
	if (init->is_guest)
		descendants_signal(number);
	else
		init->engine->signal_all(number);
}

static void kill_all(struct reaper *reaper)
{
	reaper->stage = STAGE_KILLING;
	reaper->deadline =
		clock_milliseconds() + (reaper->init->is_guest ? KILL_AGAIN_MS : REAPING_MS);
	reaper->time_limit = 0;
	signal_all(reaper->init, SIGKILL);
}

static void end_all(struct reaper *reaper, enum end_reason reason, bool with_grace)
{
	if (reason != END_BY_ITSELF && reaper->stage < STAGE_ENDING && !reaper->has_exited)
		tell_launcher(reaper, INIT_REASON, (int)reason);
	if (reaper->stage < STAGE_ENDING && with_grace && reaper->limits->grace_ms) {
		reaper->stage = STAGE_ENDING;
		reaper->deadline = clock_milliseconds() + reaper->limits->grace_ms;
		reaper->time_limit = 0;
		signal_all(reaper->init, SIGTERM);
		signal_all(reaper->init, SIGCONT);
	} else if (reaper->stage < (with_grace ? STAGE_ENDING : STAGE_KILLING)) {
		kill_all(reaper);
	}
}

static void start_lingering(struct reaper *reaper)
{
	if (reaper->stage != STAGE_RUNNING || !reaper->has_exited || reaper->joined.count > 0)
		return;
	if (reaper->init->flags & COMMAND_ENDS_ALL) {
		kill_all(reaper);
		return;
	}
	reaper->stage = reaper->init->is_guest ? STAGE_OVER : STAGE_LINGERING;
	reaper->deadline = clock_milliseconds() + reaper->init->spec->limits.linger_ms;
}

static void admit(struct reaper *reaper, const struct message *message)
{
	const pid_t guest = init_admit(reaper->init, message->fd);

	if (guest < 0 || !message->value)
		return;
	LIST_ADD(&reaper->arena, reaper->joined, guest);
	reaper->stage = STAGE_RUNNING;
}

static void forget_guest(struct reaper *reaper, pid_t child)
{
	LIST_EACH(guest, reaper->joined)
		if (*guest == child)
			*guest = reaper->joined.items[--reaper->joined.count];
}

static void reap_children(struct reaper *reaper)
{
	const struct init *init = reaper->init;
	int status = 0;
	pid_t child;

	while ((child = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0) {
		if (!WIFSTOPPED(status))
			forget_guest(reaper, child);
		if (child != init->command || reaper->has_exited)
			continue;
		if (WIFSTOPPED(status)) {
			tell_launcher(reaper, INIT_STOPPED, WSTOPSIG(status));
			continue;
		}
		tell_launcher(reaper, INIT_EXITED, status);
		reaper->has_exited = true;
	}
	if (child < 0)
		reaper->stage = STAGE_OVER;
	start_lingering(reaper);
}

static void pass_deadline(struct reaper *reaper)
{
	if (reaper->stage < STAGE_ENDING)
		end_all(reaper, END_BY_ITSELF, true);
	else if (reaper->stage == STAGE_ENDING || reaper->init->is_guest)
		kill_all(reaper);
	else
		reaper->stage = STAGE_OVER;
}

/* In the background, init's own group holds the terminal, so the job stops if it touches it. */
static void set_foreground(struct reaper *reaper, bool foreground)
{
	struct init *init = reaper->init;

	if (init->terminal < 0 || foreground == init->foreground)
		return;
	init->foreground = foreground;
	if (!foreground) {
		reaper->parked_group = tcgetpgrp(init->terminal);
		tcsetpgrp(init->terminal, getpgrp());
	} else if (reaper->parked_group <= 0 || reaper->parked_group == getpgrp() ||
		   tcsetpgrp(init->terminal, reaper->parked_group) < 0) {
		tcsetpgrp(init->terminal, getpgid(init->command));
	}
}

static void deliver(struct reaper *reaper, int number, bool to_job)
{
	pid_t command = reaper->init->command;

	if (!reaper->has_exited) {
		pid_t group = to_job ? getpgid(command) : 0;

		kill(group > 1 ? -group : command, number);
	} else if (reaper->stage < STAGE_ENDING && (number == SIGHUP || number == SIGINT ||
						    number == SIGQUIT || number == SIGTERM)) {
		end_all(reaper, END_BY_ITSELF, true);
	}
}

static void obey(struct reaper *reaper, const struct message *message)
{
	const struct init *init = reaper->init;

	switch (message->type) {
	case INIT_ENTER:
		if (reaper->stage < STAGE_ENDING)
			admit(reaper, message);
		break;
	case INIT_END:
		end_all(reaper, init->is_guest ? END_CANCELLED : END_BY_ITSELF, !message->value);
		break;
	case INIT_FOREGROUND:
	case INIT_BACKGROUND:
		set_foreground(reaper, message->type == INIT_FOREGROUND);
		break;
	case INIT_SIGNAL:
	case INIT_SIGNAL_JOB:
		deliver(reaper, message->value, message->type == INIT_SIGNAL_JOB);
		break;
	case INIT_KEY:
		tell_launcher(reaper, INIT_KEY,
			      tcgetpgrp(init->terminal) ==
				      (init->group ? init->group : init->command));
	}
}

static void hear_launcher(struct reaper *reaper)
{
	const struct init *init = reaper->init;
	AUTO_MESSAGE struct message message;
	struct error err;

	if (message_receive(init->socket, messages_to_init,
			    init->is_guest ? PHASE_VISITING : PHASE_RUNNING, &message, &err) == 0)
		obey(reaper, &message);
	else
		reaper->has_lost_launcher = true;
}

/* It has said LINK_KILL, or has died and can judge nothing more. */
static void hear_guard(struct reaper *reaper)
{
	reaper->guard = -1;
	kill_all(reaper);
}

/* Acts on the deadline that has passed, if any. Returns the time until the next, or -1. */
static int keep_time(struct reaper *reaper)
{
	int64_t next = reaper->stage == STAGE_RUNNING ? 0 : reaper->deadline;

	if (reaper->time_limit && (!next || reaper->time_limit < next))
		next = reaper->time_limit;
	if (!next || clock_until(next) > 0)
		return next ? clock_until(next) : -1;
	if (next == reaper->time_limit)
		end_all(reaper, END_TIMEOUT, true);
	else
		pass_deadline(reaper);
	return 0;
}

static void report_usage(const struct init *init, int64_t started_at)
{
	struct rusage used = {0};

	getrusage(RUSAGE_CHILDREN, &used);
	timeradd(&used.ru_utime, &used.ru_stime, &used.ru_utime);

	const struct command_usage usage = {.wall_ms = clock_milliseconds() - started_at,
					    .cpu_ms = (int64_t)used.ru_utime.tv_sec * 1000 +
						      used.ru_utime.tv_usec / 1000,
					    .peak_bytes = (int64_t)used.ru_maxrss * 1024};

	message_send_data(init->socket, INIT_USAGE, 0, &usage, sizeof(usage));
}

void init_reap(struct init *init)
{
	const struct command_limits *limits =
		init->is_guest ? &init->limits : &init->spec->limits.whole;
	const int64_t started_at = clock_milliseconds();
	struct reaper reaper = {.init = init,
				.limits = limits,
				.guard = init->is_guest ? -1 : init->guard,
				.time_limit =
					limits->timeout_ms ? started_at + limits->timeout_ms : 0};

	while (reaper.stage != STAGE_OVER && !reaper.has_lost_launcher) {
		struct pollfd sources[] = {
			{.fd = init->socket, .events = POLLIN, .revents = 0},
			{.fd = init->child_signals, .events = POLLIN, .revents = 0},
			{.fd = reaper.guard, .events = POLLIN, .revents = 0}};
		struct signalfd_siginfo ignored;

		poll(sources, COUNT_OF(sources), keep_time(&reaper));
		if (sources[2].revents)
			hear_guard(&reaper);
		if (sources[0].revents)
			hear_launcher(&reaper);
		if (sources[1].revents && read(init->child_signals, &ignored, sizeof(ignored)) > 0)
			reap_children(&reaper);
	}
	if (init->is_guest && reaper.has_lost_launcher)
		descendants_end();
	if (init->is_guest || init->spec->reports_usage)
		report_usage(init, started_at);
}
