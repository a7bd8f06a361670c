#include "run/launcher.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/message.h"

static int catch_signals(struct launcher *launcher, struct error *err)
{
	sigset_t all;

	sigfillset(&all);

	launcher->signals = signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
	return launcher->signals < 0 ? error_errno(err, "cannot catch signals") : 0;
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
		BUS,
		POLL_COUNT = BUS + BUS_POLL_COUNT
	};
	struct pollfd polled[POLL_COUNT];
	struct signalfd_siginfo info;

	for (;;) {
		int timeout = terminal_watch(&launcher->terminal, !launcher->has_exited, polled);

		polled[INIT] = (struct pollfd){.fd = launcher->sandbox.socket, .events = POLLIN};
		polled[SIGNALS] = (struct pollfd){.fd = launcher->signals, .events = POLLIN};
		bus_watch(&launcher->bus, polled + BUS);
		if (poll(polled, POLL_COUNT, timeout) < 0 && errno != EINTR)
			return;
		terminal_transfer(&launcher->terminal, polled);
		job_follow_keyboard(launcher);
		bus_attend(&launcher->bus, polled + BUS);
		while (polled[SIGNALS].revents && read(launcher->signals, &info, sizeof(info)) > 0)
			job_forward_signal(launcher, &info);
		if (polled[INIT].revents && hear_init(launcher) < 0)
			return;
	}
}

int launcher_run(const struct run_request *request, const struct plan *plan,
		 struct run_outcome *outcome, struct error *err)
{
	struct launcher launcher = {request, plan, .sandbox = {-1, -1}, .wayland_lifeline = -1,
				    .signals = -1};

	TRY(terminal_open(&launcher.terminal, plan->new_session, err));

	int result = catch_signals(&launcher, err);

	if (result == 0)
		result = launcher_start(&launcher, err);
	if (result == 0)
		supervise(&launcher);

	int init_status = 0;

	if (plan_uses_shim(plan))
		shim_destroy(&launcher.shim, &launcher.sandbox);
	else
		init_status = ns_destroy(&launcher.sandbox);
	terminal_close(&launcher.terminal);
	bus_stop(&launcher.bus);
	fd_close(&launcher.wayland_lifeline);
	fd_close(&launcher.signals);
	TRY(result);
	if (!launcher.has_exited && !WIFSIGNALED(init_status))
		return error_set(err, EPIPE, "the sandbox ended without saying why");
	/* Killing init kills the command with it. */
	outcome->wait_status = launcher.has_exited ? launcher.wait_status : init_status;
	outcome->interrupted = job_share_interrupt(&launcher);
	return 0;
}
