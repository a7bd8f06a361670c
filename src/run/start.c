/* The launcher's part in setting a sandbox up. */
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/message.h"
#include "base/text.h"
#include "ops/lease.h"
#include "ops/wayland.h"
#include "run/descriptors.h"
#include "run/launcher.h"

enum {
	PATIENCE_MS = 1000,
	/* What was typed ahead for the shell survives a command that is over this quickly. */
	TYPE_AHEAD_MS = 50,
};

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

static int spawn(struct launcher *launcher, struct error *err)
{
	const struct plan *plan = launcher->plan;
	AUTO_CLOSE int buses = -1;

	TRY(relay_prepare(&launcher->relay, launcher->request, plan, err));
	if (plan->proxy.program)
		TRY(bus_start(&launcher->bus, launcher->request, plan, &buses, err));
	descriptors_prepare(plan);

	struct spawn_request request = {.plan = plan,
					.terminal_fds = launcher->terminal.fds,
					.leads_group = getpgrp() == getpid(),
					.import = buses,
					.output = -1};

	if (plan_uses_shim(plan))
		return shim_spawn(&request, &launcher->shim, &launcher->sandbox, err);
	return ns_spawn(&request, &launcher->sandbox, err);
}

static void warn_unusable(const struct launcher *launcher, size_t index)
{
	const struct plan *plan = launcher->plan;
	AUTO_ARENA struct arena arena = {0};

	if (index >= plan->mounts.count || plan->mounts.items[index].kind != MOUNT_BIND)
		return;

	const struct mount_op *op = &plan->mounts.items[index];
	bool writes = op->devices || !op->read_only;

	run_say(launcher->request, RUN_WARNING,
		arena_format(
			&arena,
			"%s: the command's UID may not %s %s; to let it: %ssetfacl -R -m u:%u:%s %s",
			op->origin,
			op->devices ? "use"
			: writes    ? "write to"
				    : "read",
			op->source, op->owner == plan->ids.uid ? "" : "sudo ", plan->ids.host_uid,
			writes ? "rwX" : "rX", text_quote(&arena, op->source)));
}

static int let_proceed(struct launcher *launcher, struct error *err)
{
	const struct plan_proxy *proxy = &launcher->plan->proxy;
	struct sandbox *sandbox = &launcher->sandbox;

	if (sandbox->init < 0)
		TRY(message_expect_value(sandbox->socket, MESSAGE_INIT, &sandbox->init, err));
	if (proxy->instance)
		TRY(lease_describe_instance(proxy->instance, sandbox->init, err));
	if (proxy->program)
		TRY(bus_await_ready(&launcher->bus, err));
	if (launcher->plan->relay.waits)
		TRY(relay_await(&launcher->relay, MESSAGE_STARTED, err));
	message_send(sandbox->socket, MESSAGE_PROCEED, 0);
	return 0;
}

static int answer(struct launcher *launcher, struct message *message, struct error *err)
{
	switch (message->type) {
	case MESSAGE_INIT:
		launcher->sandbox.init = message->value;
		return 0;
	case MESSAGE_NAMESPACE:
		fd_replace(&launcher->mount_namespace, fd_take(&message->fd));
		return 0;
	case MESSAGE_PORTER:
		return relay_start(&launcher->relay, message->fd, err);
	case MESSAGE_DENIED:
		launcher_report_denial(launcher, message->value);
		return 0;
	case MESSAGE_LISTENER:
		if (wayland_serve(launcher->plan, message->fd, &launcher->wayland_lifeline, err) <
		    0)
			return error_context(err, "--wayland");
		return 0;
	case MESSAGE_UNUSABLE:
		warn_unusable(launcher, (size_t)message->value);
		return 0;
	case MESSAGE_BUILT:
		return let_proceed(launcher, err);
	case MESSAGE_READY:
		terminal_attach(&launcher->terminal, fd_take(&message->fd));
		launcher->terminal.keyboard_paused_until = clock_milliseconds() + TYPE_AHEAD_MS;
		job_claim_terminal(launcher);
		return 0;
	case MESSAGE_STARTED:
		descriptors_let_go(launcher->plan);
		return 0;
	default:
		return error_set(err, EPROTO, "the sandbox ended before its command started");
	}
}

int launcher_start(struct launcher *launcher, struct error *err)
{
	struct message message = {0};

	TRY(spawn(launcher, err));
	while (message.type != MESSAGE_STARTED) {
		TRY(await_init(launcher, err));
		TRY(message_receive(launcher->sandbox.socket, &message, err));

		int result = answer(launcher, &message, err);

		fd_close(&message.fd);
		TRY(result);
	}
	return 0;
}
