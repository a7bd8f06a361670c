#include "run/covers/watch.h"

#include <errno.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/late_close.h"
#include "run/covers/keeper.h"

enum {
	FIRST_LOOK_MS = 2, /* The shortest commands are over by then. */
	PATIENCE_SECONDS = 10,
	SHIM_PATIENCE_MS = 1000,
};

/* An earlier keeper finishes what it is doing, and then sees that its socket is closed. */
void cover_watch_start(struct cover_watch *watch)
{
	LIST_EACH(op, watch->plan->spec.mounts)
		if (op->upkeep && !watch->starts_at)
			watch->starts_at =
				clock_milliseconds() + (watch->socket < 0 ? FIRST_LOOK_MS : 0);
	fd_close(&watch->socket);
	watch->deadline = 0;
}

static void take_news(struct cover_watch *watch, const struct message *message)
{
	const int type = message->type;
	const size_t number = (size_t)message->value; /* We have only the keeper's word for it. */
	const mount_list *ops = &watch->plan->spec.mounts;
	const struct mount_op *op = number < ops->count ? &ops->items[number] : NULL;
	AUTO_ARENA struct arena arena = {0};

	if (type == KEEPER_LISTENS) {
		late_close(&watch->notices);
		watch->notices = message->fd;
	}
	if (op && type == KEEPER_ABSENT && op->keeps_place)
		placeholders_want(&watch->placeholders, watch->plan, op);
	if (op && type == KEEPER_ORPHANED && op->kind == MOUNT_BIND)
		report_say(
			watch->report, RUN_WARNING,
			arena_format(
				&arena, "%s: %s was deleted or replaced on the host; %s",
				op->origin, op->bind.source,
				op->bind.is_scratch
					? "what the command had written there is gone"
					: "the command still has the old file, and what it writes there is lost"));
}

/* A shim kills the keeper and ends as soon as init has exited, which we are then about to hear. */
static int miss_keeper(struct cover_watch *watch, struct error *err)
{
	if (watch->socket < 0 || watch->sandbox->shim.pid <= 0)
		return error_set(err, EPIPE, "the process that keeps the covers in place has died");
	fd_close(&watch->socket);
	watch->deadline = clock_milliseconds() + SHIM_PATIENCE_MS;
	return 0;
}

static int hear_keeper(struct cover_watch *watch, struct error *err)
{
	do {
		struct message message;

		if (message_receive(watch->socket, messages_from_keeper, PHASE_ONLY, &message,
				    err) < 0)
			return err->code == EPIPE ? miss_keeper(watch, err) : -err->code;
		take_news(watch, &message);
		if (message.type == KEEPER_BUSY)
			watch->deadline = clock_milliseconds() + PATIENCE_SECONDS * 1000;
		if (message.type == KEEPER_IDLE)
			watch->deadline = 0;
	} while (watch->deadline && message_is_waiting(watch->socket));
	return 0;
}

void cover_watch_stop(struct cover_watch *watch)
{
	struct message message;
	struct error ignored;

	while (watch->socket >= 0 && message_is_waiting(watch->socket) &&
	       message_receive(watch->socket, messages_from_keeper, PHASE_ONLY, &message,
			       &ignored) == 0)
		take_news(watch, &message);
	fd_close(&watch->socket);
	placeholders_close(&watch->placeholders);
}

static int start_keeper(struct cover_watch *watch, struct error *err)
{
	const struct helper_order order = helper_order_for(&cover_keeper, watch->plan, NULL);

	watch->starts_at = 0;
	watch->deadline = clock_milliseconds() + PATIENCE_SECONDS * 1000;

	const int result = inner_helper_start(watch->sandbox, &order,
					      watch->sandbox->mount_namespace, &watch->socket, err);

	return result == -EPIPE || result == -ECONNRESET ? miss_keeper(watch, err) : result;
}

static int attend_to_keeper(struct cover_watch *watch, bool is_ready, struct error *err)
{
	if (watch->starts_at)
		return clock_until(watch->starts_at) == 0 ? start_keeper(watch, err) : 0;
	if (is_ready)
		return hear_keeper(watch, err);
	if (!watch->deadline || clock_until(watch->deadline) > 0)
		return 0;
	if (watch->socket < 0)
		return miss_keeper(watch, err);
	if (!message_is_waiting(watch->socket))
		return error_set(
			err, ETIMEDOUT,
			"cannot check the covers: a shared file system has not answered in %d seconds",
			PATIENCE_SECONDS);
	return 0;
}

static int attend(void *self, struct error *err)
{
	struct cover_watch *watch = self;

	if (watch->sandbox->hang_up.revents ||
	    (attend_to_keeper(watch, watch->keeper.revents, err) == 0 &&
	     placeholders_attend(&watch->placeholders, watch->maker.revents, err) == 0))
		return 0;
	error_classify(err, ERROR_GENERAL);
	return error_remedy(err, "the sandbox was ended, since that rule would no longer hold");
}

void cover_watch_prepare(struct cover_watch *watch, struct loop *loop)
{
	watch->keeper = (struct pollfd){.fd = watch->socket, .events = POLLIN};
	watch->maker = (struct pollfd){.fd = watch->placeholders.socket, .events = POLLIN};
	loop_poll(loop, &watch->keeper);
	loop_poll(loop, &watch->maker);
	loop_at(loop, watch->starts_at, NULL, NULL);
	loop_at(loop, watch->deadline, NULL, NULL);
	loop_always(loop, attend, watch);
}
