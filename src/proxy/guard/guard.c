#include "proxy/guard/guard.h"

#include <linux/capability.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/socket.h"
#include "helper/helper.h"
#include "ns/helper_link.h"
#include "proxy/confine.h"
#include "proxy/guard/state.h"

static int move_in(struct guard *guard, struct error *err)
{
	AUTO_CLOSE int proc = -1;

	TRY(message_expect(guard->link, LINK_PROC, &proc, err));
	TRY(confine_join_sandbox(guard->link, &guard->spec->ids, err));
	guard->init = socket_peer_pid(guard->link);
	if (guard->init <= 0 || fchdir(proc) < 0)
		return error_errno(err, "the guard cannot find the sandbox's init");
	return 0;
}

static enum watch_way attach(struct guard *guard)
{
	if (!guard->spec->watch.may_trace)
		return WATCH_LISTENER;
	if (tracer_attach(guard->init))
		return WATCH_TRACER;
	refusal_send(
		&guard->launcher,
		refusal_of(
			REFUSAL_NOTICE,
			"ptrace is refused here, or in use already: a signal can make a call that command rules or --monitor watch fail with EINTR",
			"", ""));
	return WATCH_LISTENER;
}

int guard_open(const struct spec *spec, const struct guard_plan *plan, int link, int launcher,
	       struct guard **opened, struct error *err)
{
	static struct guard guard;

	guard = (struct guard){.spec = spec,
			       .plan = plan,
			       .link = link,
			       .launcher = {.socket = launcher, .type = GUARD_REFUSAL}};
	*opened = &guard;
	TRY(move_in(&guard, err));
	guard.way = attach(&guard);
	monitor_prepare(&guard);
	TRY(monitor_prepare_filters(&guard, guard.way, err));
	/* It overrides the modes of files only if the command can. */
	return ids_override_modes(&spec->ids) ? 0
					      : helper_keep_capabilities(1 << CAP_SYS_PTRACE, err);
}

static int watch(struct guard *guard, struct error *err)
{
	AUTO_CLOSE int listener = -1;

	if (guard->way == WATCH_TRACER)
		return tracer_serve(guard, err);
	TRY(message_expect(guard->link, LINK_LISTENER, &listener, err));
	return listener_serve(guard, listener, err);
}

int guard_serve(struct guard *guard, struct error *err)
{
	message_send(guard->link, LINK_READY, guard->way);
	TRY(watch(guard, err));
	message_send(guard->launcher.socket, GUARD_DONE, 0);
	return 0;
}
