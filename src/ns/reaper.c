/* Init's life after the start: reap, obey the launcher, report, and end what is left. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/status.h"
#include "ns/guest_list.h"
#include "ns/meter.h"

enum {
	REAPING_MS = 1000, /* How long init waits for those that it has killed. */
	KILL_AGAIN_MS = 5, /* A guest kills one by one, and so may miss the newest. */
};

enum stage {
	STAGE_RUNNING,
	STAGE_LINGERING, /* The command and all that joined have exited; the others may finish. */
	STAGE_KEEPING,	 /* A guest has reported, and is only the parent of what is left. */
	STAGE_ENDING,	 /* They have had SIGTERM. */
	STAGE_KILLING,	 /* And SIGKILL. They are reaped so that their usage counts. */
	STAGE_OVER,
};

struct reaper {
	struct init *init;
	enum stage stage;
	int guard; /* The socket to it, while that is listened to. */
	bool has_exited;
	bool has_lost_launcher;
	int cancelled_by; /* The signal that a guest has passed on to end its command, or 0. */
	struct meter meter;
	struct guest_list guests;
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
	if (reaper->stage < STAGE_ENDING && with_grace && reaper->init->limits.grace_ms) {
		reaper->stage = STAGE_ENDING;
		reaper->deadline = clock_milliseconds() + reaper->init->limits.grace_ms;
		reaper->time_limit = 0;
		signal_all(reaper->init, SIGTERM);
		signal_all(reaper->init, SIGCONT);
	} else if (reaper->stage < (with_grace ? STAGE_ENDING : STAGE_KILLING)) {
		kill_all(reaper);
	}
}

static void report_usage(struct reaper *reaper)
{
	struct init *init = reaper->init;

	if (init->socket < 0 || !(init->is_guest || init->spec->reports_usage))
		return;

	const struct command_usage usage = meter_usage(&reaper->meter);

	message_send_data(init->socket, INIT_USAGE, 0, &usage, sizeof(usage));
}

/* Init has a copy of the socket. */
static void take_leave(struct reaper *reaper)
{
	struct init *guest = reaper->init;

	/* A session's leader takes the foreground group with it, by SIGHUP. */
	if (guest->terminal >= 0)
		tcsetpgrp(guest->terminal, getpgrp());
	fd_close(&guest->terminal);
	report_usage(reaper);
	shutdown(guest->socket, SHUT_RDWR);
	fd_close(&guest->socket);
}

/* What a command has left is under the sandbox's limits alone. */
static void start_keeping(struct reaper *reaper)
{
	take_leave(reaper);
	reaper->stage = reaper->init->is_joined ? STAGE_OVER : STAGE_KEEPING;
	reaper->init->limits = (struct command_limits){0};
	reaper->time_limit = 0;
	if (!meter_has_limits(reaper->init))
		reaper->meter.next_at = 0;
}

static void start_lingering(struct reaper *reaper)
{
	const struct init *init = reaper->init;

	if (reaper->stage != STAGE_RUNNING || !reaper->has_exited ||
	    guests_count(&reaper->guests, true) > 0)
		return;
	if (!init->is_guest) {
		reaper->stage = STAGE_LINGERING;
		reaper->deadline = clock_milliseconds() + init->spec->limits.linger_ms;
	} else if (init->flags & COMMAND_ENDS_ALL) {
		kill_all(reaper);
	} else if (reaper->cancelled_by) {
		end_all(reaper, END_BY_ITSELF, true);
	} else {
		start_keeping(reaper);
	}
}

static void admit(struct reaper *reaper, struct message *message)
{
	if (guests_admit(&reaper->guests, reaper->init, fd_take(&message->fd), message->value) &&
	    message->value)
		reaper->stage = STAGE_RUNNING;
}

static void report_exit(struct reaper *reaper, int status)
{
	const enum end_reason reason = reaper->stage < STAGE_ENDING
					       ? meter_judge_exit(&reaper->meter, status)
					       : END_BY_ITSELF;

	if (reason != END_BY_ITSELF)
		tell_launcher(reaper, INIT_REASON, (int)reason);
	tell_launcher(reaper, INIT_EXITED, status);
	reaper->has_exited = true;
	/* A program may take SIGINT for less than the end, and go on. */
	if (reaper->cancelled_by == SIGINT && status_of_wait(status) != STATUS_SIGNAL_BASE + SIGINT)
		reaper->cancelled_by = 0;
	if (reaper->init->is_guest && (reason == END_CPU || reason == END_MEMORY))
		reaper->init->flags |= COMMAND_ENDS_ALL;
}

static void reap_children(struct reaper *reaper)
{
	const struct init *init = reaper->init;
	int status = 0;
	pid_t child;

	while ((child = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0) {
		/* What has run out in its time was its command's doing. */
		if (guests_hear(&reaper->guests, child, status)) {
			meter_saw_oom_kill(&reaper->meter);
			meter_forgive_disk(&reaper->meter);
		}
		if (child != init->command || reaper->has_exited)
			continue;
		if (WIFSTOPPED(status))
			tell_launcher(reaper, INIT_STOPPED, WSTOPSIG(status));
		else
			report_exit(reaper, status);
	}
	guests_sweep(&reaper->guests, init);
	if (child < 0 && (init->command || reaper->stage != STAGE_RUNNING))
		reaper->stage = STAGE_OVER;
	start_lingering(reaper);
}

static void hear_signals(struct reaper *reaper)
{
	struct signalfd_siginfo info;

	if (read(reaper->init->child_signals, &info, sizeof(info)) <= 0)
		return;
	if (info.ssi_signo == SIGCHLD)
		reap_children(reaper);
	else if (reaper->init->is_guest && (pid_t)info.ssi_pid == getppid())
		end_all(reaper, END_MEMORY, false);
	if (!reaper->meter.next_at && meter_has_limits(reaper->init))
		reaper->meter.next_at = clock_milliseconds() + METER_INTERVAL_MS;
}

/* Entered commands go before the sandbox does. Their guests measure the disk themselves. */
static void read_meter(struct reaper *reaper)
{
	struct meter *meter = &reaper->meter;
	const enum end_reason reason = meter_read(meter);
	const pid_t culprit =
		reason == END_MEMORY ? guests_heaviest(&reaper->guests, &meter->census) : 0;

	if (culprit)
		kill(culprit, SIGNAL_OUT_OF_MEMORY);
	else if (reason == END_DISK && guests_count(&reaper->guests, false) > 0)
		meter_forgive_disk(meter);
	else if (reason != END_BY_ITSELF && !guests_are_sweeping(&reaper->guests))
		end_all(reaper, reason, false);
	if (reaper->init->command <= 0 && guests_are_alone(&reaper->guests, &meter->census))
		meter->next_at = 0;
}

/* The kernel has taken an entered command's process, if there was one. */
static void hear_cgroup(struct reaper *reaper)
{
	if (meter_saw_oom_kill(&reaper->meter) && guests_count(&reaper->guests, false) == 0)
		end_all(reaper, END_MEMORY, false);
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

	if (command && !reaper->has_exited) {
		pid_t group = to_job ? getpgid(command) : 0;

		if (reaper->init->is_guest &&
		    (number == SIGTERM || (number == SIGINT && !reaper->cancelled_by)))
			reaper->cancelled_by = number;
		kill(group > 1 ? -group : command, number);
	} else if (reaper->stage < STAGE_ENDING && (number == SIGHUP || number == SIGINT ||
						    number == SIGQUIT || number == SIGTERM)) {
		end_all(reaper, END_BY_ITSELF, true);
	}
}

static void obey(struct reaper *reaper, struct message *message)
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
	else if (err.code != EMFILE) /* That has only cost one who would enter its connection. */
		reaper->has_lost_launcher = true;
}

/* It has said LINK_KILL, or has died and can judge nothing more. */
static void hear_guard(struct reaper *reaper)
{
	reaper->guard = -1;
	kill_all(reaper);
}

static bool is_due(int64_t deadline)
{
	return deadline && clock_until(deadline) == 0;
}

static int64_t stage_deadline(const struct reaper *reaper)
{
	return reaper->stage == STAGE_RUNNING || reaper->stage == STAGE_KEEPING ? 0
										: reaper->deadline;
}

/* Acts on a deadline that has passed, if any. Returns the time until the next, or -1. */
static int keep_time(struct reaper *reaper)
{
	const int64_t reading = reaper->stage < STAGE_KILLING ? reaper->meter.next_at : 0;

	if (is_due(reaper->time_limit))
		end_all(reaper, END_TIMEOUT, true);
	else if (is_due(stage_deadline(reaper)))
		pass_deadline(reaper);
	else if (is_due(reading))
		read_meter(reaper);
	else
		return clock_sooner(clock_sooner(clock_sooner(-1, reading), reaper->time_limit),
				    stage_deadline(reaper));
	return 0;
}

bool init_reap(struct init *init)
{
	const int64_t allowed = init->limits.timeout_ms;
	const int memory_events = init->is_guest ? 0 : init->cgroup_files[CGROUP_FILE_MEMORY];
	struct reaper reaper = {.init = init,
				.guard = init->is_guest ? -1 : init->guard,
				.time_limit = allowed ? clock_milliseconds() + allowed : 0};

	meter_start(&reaper.meter, init);
	while (reaper.stage != STAGE_OVER && !reaper.has_lost_launcher) {
		struct pollfd sources[] = {
			{.fd = init->socket, .events = POLLIN, .revents = 0},
			{.fd = init->child_signals, .events = POLLIN, .revents = 0},
			{.fd = reaper.guard, .events = POLLIN, .revents = 0},
			{.fd = memory_events ? memory_events : -1,
			 .events = POLLPRI,
			 .revents = 0}};

		/* The command can lower our limit on descriptors so far that this fails. */
		if (poll(sources, COUNT_OF(sources), keep_time(&reaper)) < 0 && errno == EINVAL)
			reaper.has_lost_launcher = true;
		if (sources[2].revents)
			hear_guard(&reaper);
		if (sources[3].revents)
			hear_cgroup(&reaper);
		if (sources[0].revents)
			hear_launcher(&reaper);
		if (sources[1].revents)
			hear_signals(&reaper);
	}
	if (init->is_guest && reaper.has_lost_launcher)
		descendants_end();
	if (init->is_guest)
		take_leave(&reaper);
	else
		report_usage(&reaper);
	return reaper.has_exited && !reaper.has_lost_launcher;
}
