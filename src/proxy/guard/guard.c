#include "proxy/guard/guard.h"

#include <unistd.h>

#include "base/fd.h"
#include "base/socket.h"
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

static int prepare(struct guard *guard, enum watch_way *way, struct error *err)
{
	TRY(move_in(guard, err));
	*way = attach(guard);
	monitor_prepare(guard);
	TRY(monitor_prepare_filters(guard, *way, err));
	/* To read the arguments of a process that is not dumpable, and the files that it can run.
	 */
	return confine_helper(guard->spec->ids.has_range ? "cap_dac_override,cap_sys_ptrace=ep"
							 : "cap_sys_ptrace=ep",
			      FILTER_GUARD, err);
}

static int serve(struct guard *guard, enum watch_way way, struct error *err)
{
	AUTO_CLOSE int listener = -1;

	message_send(guard->link, LINK_READY, way);
	if (way == WATCH_TRACER)
		return tracer_serve(guard, err);
	TRY(message_expect(guard->link, LINK_LISTENER, &listener, err));
	return listener_serve(guard, listener, err);
}

void guard_main(const struct spec *spec, const struct guard_plan *plan, int link, int launcher)
{
	struct guard guard = {
		.spec = spec, .plan = plan, .link = link, .launcher = {launcher, GUARD_REFUSAL}};
	enum watch_way way = WATCH_NONE;
	struct error err;

	if (prepare(&guard, &way, &err) < 0 || serve(&guard, way, &err) < 0) {
		message_send_failure(launcher, &err);
		message_send_failure(link, &err);
	} else {
		message_send(launcher, GUARD_DONE, 0);
	}
}
