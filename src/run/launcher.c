#include "run/launcher.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/message.h"
#include "ns/amend.h"

static int catch_signals(struct launcher *launcher, struct error *err)
{
	sigset_t all;

	sigfillset(&all);

	launcher->signals = signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
	return launcher->signals < 0 ? error_errno(err, "cannot catch signals") : 0;
}

void launcher_report_denial(const struct launcher *launcher, int number)
{
	const command_rule_list *rules = &launcher->plan->command_rules;
	const struct command_rule *rule =
		number >= 0 && (size_t)number < rules->count ? &rules->items[number] : NULL;
	AUTO_ARENA struct arena arena = {0};

	if (!rule)
		run_say(launcher->request, RUN_ASKED,
			"refused an exec whose arguments the command rules cannot read");
	else
		run_say(launcher->request, RUN_ASKED,
			arena_format(&arena, "%s refused by %s%s", rule->program, rule->origin,
				     rule->action == COMMAND_KILL ? "; the sandbox is killed"
								  : ""));
}

static int keep_covers(struct launcher *launcher, const struct pollfd *polled, struct error *err)
{
	enum mount_repin repin = REPIN_NEVER;
	int namespace = launcher->mount_namespace;

	if (!watch_is_due(&launcher->watch, polled, &repin))
		return 0;
	return watch_conclude(&launcher->watch,
			      plan_uses_shim(launcher->plan)
				      ? shim_amend(&launcher->shim, namespace, repin, err)
				      : amend_covers(launcher->plan, namespace, repin, err),
			      err);
}

/* The command may have taken init over by now, so nothing it says is more than a wait status. */
static int hear_init(struct launcher *launcher)
{
	struct message message;
	struct error ignored;

	TRY(message_receive(launcher->sandbox.socket, &message, &ignored));
	fd_close(&message.fd);
	if (message.type == MESSAGE_DENIED)
		launcher_report_denial(launcher, message.value);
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

static int supervise(struct launcher *launcher, struct error *err)
{
	enum {
		INIT = TERMINAL_POLL_COUNT,
		SIGNALS,
		WATCH,
		RELAY,
		BUS,
		POLL_COUNT = BUS + BUS_POLL_COUNT
	};
	struct pollfd polled[POLL_COUNT];
	struct signalfd_siginfo info;

	watch_start(&launcher->watch, launcher->plan);
	for (;;) {
		int timeout = terminal_watch(&launcher->terminal, !launcher->has_exited, polled);

		polled[INIT] = (struct pollfd){.fd = launcher->sandbox.socket, .events = POLLIN};
		polled[SIGNALS] = (struct pollfd){.fd = launcher->signals, .events = POLLIN};
		polled[RELAY] = (struct pollfd){.fd = launcher->relay.socket, .events = POLLIN};
		bus_watch(&launcher->bus, polled + BUS);
		timeout = watch_prepare(&launcher->watch, &polled[WATCH], timeout);
		if (poll(polled, POLL_COUNT, timeout) < 0 && errno != EINTR)
			return error_errno(err, "cannot wait for the sandbox");
		/* First, so that a command that was stopped with us finds its covers when it goes
		 * on. */
		if (!(polled[INIT].revents & POLLHUP))
			TRY(keep_covers(launcher, &polled[WATCH], err));
		terminal_transfer(&launcher->terminal, polled);
		job_follow_keyboard(launcher);
		bus_attend(&launcher->bus, polled + BUS);
		if (polled[RELAY].revents)
			relay_attend(&launcher->relay);
		while (polled[SIGNALS].revents && read(launcher->signals, &info, sizeof(info)) > 0)
			job_forward_signal(launcher, &info);
		if (polled[INIT].revents && hear_init(launcher) < 0)
			return 0;
	}
}

int launcher_run(const struct run_request *request, const struct plan *plan,
		 struct run_outcome *outcome, struct error *err)
{
	struct launcher launcher = {request,
				    plan,
				    .sandbox = {-1, -1},
				    .mount_namespace = -1,
				    .wayland_lifeline = -1,
				    .signals = -1};

	TRY(terminal_open(&launcher.terminal, plan->new_session, err));

	int result = catch_signals(&launcher, err);

	if (result == 0)
		result = launcher_start(&launcher, err);
	if (result == 0)
		result = supervise(&launcher, err);
	fd_close(&launcher.mount_namespace);

	int init_status = 0;

	if (plan_uses_shim(plan))
		shim_destroy(&launcher.shim, &launcher.sandbox);
	else
		init_status = ns_destroy(&launcher.sandbox);
	terminal_close(&launcher.terminal);
	bus_stop(&launcher.bus);
	relay_stop(&launcher.relay);
	watch_stop(&launcher.watch);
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
