#include "run/covers/keeper.h"

#include <poll.h>

#include "base/clock.h"
#include "mount/upkeep.h"
#include "proxy/confine.h"

enum {
	/*
	 * On older kernels, closing an inotify descriptor takes longer than a short command does.
	 * So at first the keeper looks at everything again and again, unless that is a lot.
	 */
	EARLY_MS = 50,
	EARLY_POLL_MS = 1,
	FEW_SPOTS = 200,
	POLL_MS = 250, /* Where inotify has run out, or cannot tell of everything. */
	REFRESH_MS = 200,
};

struct keeper {
	struct upkeep upkeep;
	int launcher;
	int64_t listens_at;   /* 0 once it does. */
	int64_t next_poll;    /* 0 if notices are enough. */
	int64_t next_refresh; /* 0 if there is no view. */
};

static void tell(void *context, enum upkeep_news news, size_t op)
{
	message_send(((const struct keeper *)context)->launcher,
		     news == NEWS_ABSENT ? KEEPER_ABSENT : KEEPER_ORPHANED, (int)op);
}

static bool is_past(int64_t deadline)
{
	return deadline && clock_until(deadline) == 0;
}

static int look(struct keeper *keeper, struct error *err)
{
	struct watch_tree *watched = &keeper->upkeep.watched;

	if (is_past(keeper->next_poll)) {
		keeper->next_poll = 0;
		watch_tree_make_due(watched, watched->all.items);
		if (is_past(keeper->listens_at)) {
			keeper->listens_at = 0;
			TRY(upkeep_listen(&keeper->upkeep, err));
		}
	}
	TRY(upkeep_look(&keeper->upkeep, err));
	if (!keeper->next_poll && (keeper->listens_at || watched->are_partial))
		keeper->next_poll =
			clock_milliseconds() + (keeper->listens_at ? EARLY_POLL_MS : POLL_MS);
	return 0;
}

/* A launcher that is stopped reads nothing, and must not hold us up. */
static int look_in_sight_of_launcher(struct keeper *keeper, struct error *err)
{
	const bool has_room =
		poll(&(struct pollfd){.fd = keeper->launcher, .events = POLLOUT}, 1, 0) > 0;
	const int *notices = &keeper->upkeep.watched.notices;
	const bool was_deaf = *notices < 0;

	if (has_room)
		message_send(keeper->launcher, KEEPER_BUSY, 0);
	TRY(look(keeper, err));
	if (has_room && was_deaf && *notices >= 0)
		message_send_fd(keeper->launcher, KEEPER_LISTENS, 0, *notices);
	if (has_room)
		message_send(keeper->launcher, KEEPER_IDLE, 0);
	return 0;
}

static int keep(struct helper_order *order, int launcher, struct error *err)
{
	struct keeper *keeper = order->state;
	struct watch_tree *watched = &keeper->upkeep.watched;

	keeper->next_poll = clock_milliseconds();
	keeper->listens_at = keeper->next_poll + (watched->all.count <= FEW_SPOTS ? EARLY_MS : 0);
	for (;;) {
		struct pollfd polled[] = {{.fd = watched->notices, .events = POLLIN},
					  {.fd = keeper->launcher, .events = POLLIN}};
		const int64_t absent = upkeep_deadline(&keeper->upkeep);
		const int timeout = clock_sooner(clock_sooner(-1, keeper->next_poll), absent);

		poll(polled, COUNT_OF(polled), clock_sooner(timeout, keeper->next_refresh));
		if (polled[1].revents)
			return 0;
		if (polled[0].revents)
			watch_tree_read_notices(watched);
		if (watched->due.count > 0 || is_past(keeper->next_poll) || is_past(absent))
			TRY(look_in_sight_of_launcher(keeper, err));
		if (keeper->upkeep.views.count == 0) {
			keeper->next_refresh = 0;
		} else if (!keeper->next_refresh || is_past(keeper->next_refresh)) {
			refresh_views(&keeper->upkeep);
			keeper->next_refresh = clock_milliseconds() + REFRESH_MS;
		}
	}
}

static int move_in(struct helper_order *order, int launcher, struct error *err)
{
	static struct keeper keeper;

	keeper =
		(struct keeper){.upkeep = {.tell = tell, .context = &keeper}, .launcher = launcher};
	order->state = &keeper;
	umask(0);
	TRY(confine_join_owner(order->fd, err));
	TRY(confine_take_ids(&order->spec.ids, launcher, err));
	return upkeep_open(&keeper.upkeep, &order->spec, order->fd, err);
}

const struct inner_helper cover_keeper = {
	.role = ROLE_KEEPER, .needs_mounts = true, .enter = move_in, .serve = keep};
