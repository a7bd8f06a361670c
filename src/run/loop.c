#include "run/loop.h"

#include <errno.h>

#include "base/arena.h"
#include "base/clock.h"

/* With neither a descriptor nor a deadline, it is due in every turn. */
struct entry {
	size_t place; /* In the poll set, plus one. */
	struct pollfd *copy;
	int64_t deadline;
	loop_handler *handler;
	void *self;
};

struct loop {
	struct arena arena;
	LIST(struct entry) entries;
	LIST(struct pollfd) polled;
	int timeout;
};

static void add_descriptor(struct loop *loop, struct pollfd polled, struct entry entry)
{
	if (polled.fd < 0)
		return;
	LIST_ADD(&loop->arena, loop->polled, polled);
	entry.place = loop->polled.count;
	LIST_ADD(&loop->arena, loop->entries, entry);
}

void loop_watch(struct loop *loop, int fd, short events, loop_handler *handler, void *self)
{
	add_descriptor(loop, (struct pollfd){.fd = fd, .events = events},
		       (struct entry){.handler = handler, .self = self});
}

void loop_poll(struct loop *loop, struct pollfd *polled)
{
	polled->revents = 0;
	add_descriptor(loop, *polled, (struct entry){.copy = polled});
}

void loop_at(struct loop *loop, int64_t deadline, loop_handler *handler, void *self)
{
	if (!deadline)
		return;
	loop->timeout = clock_sooner(loop->timeout, deadline);
	LIST_ADD(&loop->arena, loop->entries,
		 (struct entry){.deadline = deadline, .handler = handler, .self = self});
}

void loop_always(struct loop *loop, loop_handler *handler, void *self)
{
	LIST_ADD(&loop->arena, loop->entries, (struct entry){.handler = handler, .self = self});
}

static bool is_due(const struct loop *loop, const struct entry *entry)
{
	if (entry->place)
		return loop->polled.items[entry->place - 1].revents;
	return !entry->deadline || clock_until(entry->deadline) == 0;
}

static int take_turn(struct loop *loop, struct error *err)
{
	if (poll(loop->polled.items, loop->polled.count, loop->timeout) < 0 && errno != EINTR)
		return error_errno(err, "cannot wait for the sandbox");
	LIST_EACH(entry, loop->entries)
		if (entry->copy)
			*entry->copy = loop->polled.items[entry->place - 1];
	LIST_EACH(entry, loop->entries) {
		const int result = entry->handler && is_due(loop, entry)
					   ? entry->handler(entry->self, err)
					   : 0;

		if (result != 0)
			return result;
	}
	return 0;
}

int loop_run(void (*prepare)(struct loop *loop, void *self), void *self, struct error *err)
{
	struct loop loop = {0};
	int result = 0;

	while (result == 0) {
		loop.entries.count = loop.polled.count = 0;
		loop.timeout = -1;
		prepare(&loop, self);
		result = take_turn(&loop, err);
	}
	arena_free(&loop.arena);
	return result == LOOP_END ? 0 : result;
}
