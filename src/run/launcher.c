#include "run/launcher.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/message.h"
#include "run/descriptors.h"

enum {
	PATIENCE_MS = 1000,
	/* What was typed ahead for the shell survives a command that is over this quickly. */
	TYPE_AHEAD_MS = 50,
};

static int catch_signals(struct launcher *launcher, struct error *err)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	launcher->signals = signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
	return launcher->signals < 0 ? error_errno(err, "cannot catch signals") : 0;
}

/* Signals wait for the command, unless set-up hangs, as it can on a dead network file system. */
static int await_init(const struct launcher *launcher, struct error *err)
{
	struct pollfd socket = {.fd = launcher->sandbox.socket, .events = POLLIN};
	sigset_t pending;

	while (poll(&socket, 1, PATIENCE_MS) == 0)
		if (sigpending(&pending) == 0 &&
		    (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM)))
			return error_set(err, EINTR, "interrupted while setting the sandbox up");
	return 0;
}

static int start(struct launcher *launcher, struct error *err)
{
	const struct plan *plan = launcher->plan;
	struct spawn_request spawn = {.plan = plan,
				      .terminal_fds = launcher->terminal.fds,
				      .leads_group = getpgrp() == getpid()};
	int master = -1;

	descriptors_prepare(plan);
	TRY(ns_spawn(&spawn, &launcher->sandbox, err));
	if (spawn.terminal_fds) {
		TRY(await_init(launcher, err));
		TRY(message_expect(launcher->sandbox.socket, MESSAGE_READY, &master, err));
		terminal_attach(&launcher->terminal, master);
		launcher->terminal.keyboard_paused_until = clock_milliseconds() + TYPE_AHEAD_MS;
		job_claim_terminal(launcher);
	}
	TRY(await_init(launcher, err));
	TRY(message_expect(launcher->sandbox.socket, MESSAGE_STARTED, NULL, err));
	descriptors_let_go(plan);
	return 0;
}

/* The command may have taken init over by now, so nothing it says is more than a wait status. */
static int hear_init(struct launcher *launcher)
{
	struct message message;
	struct error ignored;

	TRY(message_receive(launcher->sandbox.socket, &message, &ignored));
	fd_close(&message.fd);
	if (launcher->has_exited)
		return 0;
	if (message.type == MESSAGE_STOPPED) {
		job_mirror_stop(launcher, message.value);
	} else if (message.type == MESSAGE_KEY) {
		job_share_key(launcher);
	} else if (message.type == MESSAGE_EXITED) {
		launcher->has_exited = true;
		launcher->wait_status = message.value;
		/* From here on, Ctrl-C comes to us and ends the wait for leftover processes. */
		terminal_drain(&launcher->terminal);
		terminal_release_keyboard(&launcher->terminal);
	}
	return 0;
}

static void supervise(struct launcher *launcher)
{
	enum {
		INIT = TERMINAL_POLL_COUNT,
		SIGNALS,
		POLL_COUNT
	};
	struct pollfd polled[POLL_COUNT];
	struct signalfd_siginfo info;

	for (;;) {
		int timeout = terminal_watch(&launcher->terminal, !launcher->has_exited, polled);

		polled[INIT] = (struct pollfd){.fd = launcher->sandbox.socket, .events = POLLIN};
		polled[SIGNALS] = (struct pollfd){.fd = launcher->signals, .events = POLLIN};
		if (poll(polled, POLL_COUNT, timeout) < 0 && errno != EINTR)
			return;
		terminal_transfer(&launcher->terminal, polled);
		job_follow_keyboard(launcher);
		while (polled[SIGNALS].revents && read(launcher->signals, &info, sizeof(info)) > 0)
			job_forward_signal(launcher, &info);
		if (polled[INIT].revents && hear_init(launcher) < 0)
			return;
	}
}

int launcher_run(const struct plan *plan, struct run_outcome *outcome, struct error *err)
{
	struct launcher launcher = {.plan = plan, .sandbox = {-1, -1}, .signals = -1};

	TRY(terminal_open(&launcher.terminal, plan->new_session, err));

	int result = catch_signals(&launcher, err);

	if (result == 0)
		result = start(&launcher, err);
	if (result == 0)
		supervise(&launcher);

	int init_status = ns_destroy(&launcher.sandbox);

	terminal_close(&launcher.terminal);
	fd_close(&launcher.signals);
	TRY(result);
	if (!launcher.has_exited && !WIFSIGNALED(init_status))
		return error_set(err, EPIPE, "the sandbox ended without saying why");
	/* Killing init kills the command with it. */
	outcome->wait_status = launcher.has_exited ? launcher.wait_status : init_status;
	outcome->interrupted = job_share_interrupt(&launcher);
	return 0;
}
