/* Init's life after the start: reap, obey the launcher, report, and end what is left. */
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/message.h"
#include "ns/init.h"

enum {
	GRACE_MS = 1000 /* Between SIGTERM and SIGKILL. */
};

enum phase {
	PHASE_RUNNING,
	PHASE_LINGERING, /* The command has exited; the others may finish. */
	PHASE_ENDING,	 /* They have had SIGTERM. */
	PHASE_KILLING,	 /* And SIGKILL. They are reaped so that their usage counts. */
	PHASE_OVER,
};

struct reaper {
	struct init *init;
	enum phase phase;
	bool has_exited;
	int64_t deadline;   /* Of the phase. */
	int64_t time_limit; /* 0 if there is none, or no longer. */
	pid_t parked_group; /* The terminal's foreground group while the job is in the background.
			     */
};

static void reap_children(struct reaper *reaper)
{
	const struct init *init = reaper->init;
	int status = 0;
	pid_t child;

	while ((child = waitpid(-1, &status, WNOHANG | WUNTRACED | __WALL)) > 0) {
		if (child != init->command || reaper->has_exited)
			continue;
		if (WIFSTOPPED(status)) {
			message_send(init->socket, MESSAGE_STOPPED, WSTOPSIG(status));
			continue;
		}
		message_send(init->socket, MESSAGE_EXITED, status);
		reaper->has_exited = true;
		if (reaper->phase != PHASE_RUNNING)
			continue;
		reaper->phase = init->is_guest ? PHASE_OVER : PHASE_LINGERING;
		reaper->deadline = clock_milliseconds() + init->plan->linger_ms;
	}
	if (child < 0)
		reaper->phase = PHASE_OVER;
}

static void pass_deadline(struct reaper *reaper)
{
	reaper->phase = reaper->phase < PHASE_ENDING ? PHASE_ENDING : reaper->phase + 1;
	reaper->deadline = clock_milliseconds() + GRACE_MS;
	reaper->time_limit = 0;
	kill(-1, reaper->phase == PHASE_ENDING ? SIGTERM : SIGKILL);
	kill(-1, SIGCONT);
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
	} else if (reaper->phase == PHASE_LINGERING && (number == SIGHUP || number == SIGINT ||
							number == SIGQUIT || number == SIGTERM)) {
		pass_deadline(reaper);
	}
}

static void obey_launcher(struct reaper *reaper)
{
	const struct init *init = reaper->init;
	struct message message;
	struct error err;

	if (message_receive(init->socket, &message, &err) < 0) {
		if (init->is_guest)
			deliver(reaper, SIGKILL, true);
		reaper->phase = PHASE_OVER;
		return;
	}
	if (message.type == MESSAGE_ENTER && reaper->phase < PHASE_ENDING)
		init_admit(init, message.fd);
	fd_close(&message.fd);
	if (message.type == MESSAGE_END && reaper->phase < PHASE_ENDING)
		pass_deadline(reaper);
	else if (message.type == MESSAGE_FOREGROUND || message.type == MESSAGE_BACKGROUND)
		set_foreground(reaper, message.type == MESSAGE_FOREGROUND);
	else if (message.type == MESSAGE_SIGNAL || message.type == MESSAGE_SIGNAL_JOB)
		deliver(reaper, message.value, message.type == MESSAGE_SIGNAL_JOB);
	else if (message.type == MESSAGE_KEY &&
		 tcgetpgrp(init->terminal) == (init->group ? init->group : init->command))
		message_send(init->socket, MESSAGE_KEY, 0);
}

/* Acts on the deadline that has passed, if any. Returns the time until the next, or -1. */
static int keep_time(struct reaper *reaper)
{
	int64_t next = reaper->phase == PHASE_RUNNING ? 0 : reaper->deadline;

	if (reaper->time_limit && (!next || reaper->time_limit < next))
		next = reaper->time_limit;
	if (!next || clock_until(next) > 0)
		return next ? clock_until(next) : -1;
	if (next == reaper->time_limit)
		message_send(reaper->init->socket, MESSAGE_TIMEOUT, 0);
	pass_deadline(reaper);
	return 0;
}

void init_reap(struct init *init)
{
	int64_t allowed = init->is_guest ? 0 : init->plan->limits.timeout_ms;
	struct reaper reaper = {init, .time_limit = allowed ? clock_milliseconds() + allowed : 0};
	struct rusage usage;

	while (reaper.phase != PHASE_OVER) {
		struct pollfd sources[] = {{init->socket, POLLIN, 0},
					   {init->child_signals, POLLIN, 0}};
		struct signalfd_siginfo ignored;

		poll(sources, COUNT_OF(sources), keep_time(&reaper));
		if (sources[0].revents)
			obey_launcher(&reaper);
		if (sources[1].revents && read(init->child_signals, &ignored, sizeof(ignored)) > 0)
			reap_children(&reaper);
	}
	if (init->plan->reports_usage && getrusage(RUSAGE_CHILDREN, &usage) == 0)
		message_send_data(init->socket, MESSAGE_USAGE, 0, &usage, sizeof(usage));
}
