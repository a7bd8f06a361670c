/* Init's life after the start: reap, obey the launcher, report, and end what is left. */
#include <poll.h>
#include <signal.h>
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
	PHASE_OVER,	 /* Init exits, and the kernel kills them. */
};

struct reaper {
	struct init *init;
	enum phase phase;
	int64_t deadline;
	pid_t parked_group; /* The terminal's foreground group while the job is in the background.
			     */
};

static void reap_children(struct reaper *reaper)
{
	const struct init *init = reaper->init;
	int status = 0;
	pid_t child;

	while ((child = waitpid(-1, &status, WNOHANG | WUNTRACED | __WALL)) > 0) {
		if (child != init->command || reaper->phase != PHASE_RUNNING)
			continue;
		if (WIFSTOPPED(status)) {
			message_send(init->socket, MESSAGE_STOPPED, WSTOPSIG(status));
			continue;
		}
		message_send(init->socket, MESSAGE_EXITED, status);
		reaper->phase = PHASE_LINGERING;
		reaper->deadline = clock_milliseconds() + init->plan->linger_ms;
	}
	if (child < 0)
		reaper->phase = PHASE_OVER;
}

static void pass_deadline(struct reaper *reaper)
{
	if (reaper->phase == PHASE_ENDING) {
		reaper->phase = PHASE_OVER;
		return;
	}
	kill(-1, SIGTERM);
	kill(-1, SIGCONT);
	reaper->phase = PHASE_ENDING;
	reaper->deadline = clock_milliseconds() + GRACE_MS;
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
	} else if (reaper->parked_group <= 1 ||
		   tcsetpgrp(init->terminal, reaper->parked_group) < 0) {
		tcsetpgrp(init->terminal, getpgid(init->command));
	}
}

static void deliver(struct reaper *reaper, int number, bool to_job)
{
	pid_t command = reaper->init->command;

	if (reaper->phase == PHASE_RUNNING) {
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
		reaper->phase = PHASE_OVER;
		return;
	}
	fd_close(&message.fd);
	if (message.type == MESSAGE_FOREGROUND || message.type == MESSAGE_BACKGROUND)
		set_foreground(reaper, message.type == MESSAGE_FOREGROUND);
	else if (message.type == MESSAGE_SIGNAL || message.type == MESSAGE_SIGNAL_JOB)
		deliver(reaper, message.value, message.type == MESSAGE_SIGNAL_JOB);
	else if (message.type == MESSAGE_KEY &&
		 tcgetpgrp(init->terminal) == (init->group ? init->group : init->command))
		message_send(init->socket, MESSAGE_KEY, 0);
}

void init_reap(struct init *init)
{
	struct reaper reaper = {.init = init};

	while (reaper.phase != PHASE_OVER) {
		struct pollfd sources[] = {{init->socket, POLLIN, 0},
					   {init->child_signals, POLLIN, 0}};
		int timeout = reaper.phase == PHASE_RUNNING ? -1 : clock_until(reaper.deadline);
		struct signalfd_siginfo ignored;

		if (timeout == 0) {
			pass_deadline(&reaper);
			continue;
		}
		poll(sources, COUNT_OF(sources), timeout);
		if (sources[0].revents)
			obey_launcher(&reaper);
		if (sources[1].revents && read(init->child_signals, &ignored, sizeof(ignored)) > 0)
			reap_children(&reaper);
	}
}
