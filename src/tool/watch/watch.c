#include "tool/watch/watch.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/text.h"
#include "run/control_protocol.h"
#include "run/remote.h"

static int attach(struct watch *watch, const struct listing *listing, struct error *err)
{
	struct watched sandbox = {0};

	snprintf(sandbox.id, sizeof(sandbox.id), "%s", listing->id);
	snprintf(sandbox.label, sizeof(sandbox.label), "%s",
		 listing->name ? listing->name : listing->id);

	const int socket = remote_watch(listing->id, &sandbox.launcher, err);

	sandbox.socket = socket < 0 ? -1 : socket;
	LIST_ADD(&watch->arena, watch->sandboxes, sandbox);
	return socket;
}

int watch_open(struct watch *watch, const char *name, struct error *err)
{
	struct listing listing;

	*watch = (struct watch){.follower = -1, .must_look = !name};
	if (!name)
		return watch->follower = registry_follow(err);
	TRY(registry_find(&watch->arena, name, &listing, err));
	return attach(watch, &listing, err);
}

static bool is_listed(const listing_list *listings, const char *id)
{
	LIST_EACH(listing, *listings)
		if (text_equal(listing->id, id))
			return true;
	return false;
}

static bool is_known(const struct watch *watch, const char *id)
{
	LIST_EACH(sandbox, watch->sandboxes)
		if (text_equal(sandbox->id, id))
			return true;
	return false;
}

static void note_failure(struct sighting *sighting, const struct error *failure)
{
	sighting->kind = SIGHTING_FAILURE;
	snprintf(sighting->text, sizeof(sighting->text), "%s", failure->text);
}

/* It stops at the first that cannot be watched. */
static int look_for_sandboxes(struct watch *watch, struct sighting *sighting, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	listing_list listings = {0};
	struct error failure;
	size_t kept = 0;

	TRY(registry_list(&arena, &listings, err));
	LIST_EACH(sandbox, watch->sandboxes)
		if (sandbox->socket >= 0 || is_listed(&listings, sandbox->id))
			watch->sandboxes.items[kept++] = *sandbox;
	watch->sandboxes.count = kept;
	LIST_EACH(listing, listings) {
		if (is_known(watch, listing->id) || attach(watch, listing, &failure) >= 0 ||
		    failure.code == ESRCH || failure.code == ENOENT || failure.code == ECONNREFUSED)
			continue;
		sighting->sandbox = watch->sandboxes.items[watch->sandboxes.count - 1];
		note_failure(sighting, &failure);
		return 0;
	}
	watch->must_look = false;
	return 0;
}

static void hear(struct watched *sandbox, struct sighting *sighting)
{
	struct message news;
	struct error failure;

	sighting->sandbox = *sandbox;
	if (message_receive(sandbox->socket, messages_of_control, PHASE_FEED, &news, &failure) <
	    0) {
		fd_close(&sandbox->socket);
		sighting->kind = SIGHTING_END;
		if (failure.code != EPIPE && failure.code != ECONNRESET)
			note_failure(sighting, &failure);
		return;
	}
	news.data[sizeof(news.data) - 1] = '\0';

	const char *space = news.type == CONTROL_ASKED ? strchr(news.data, ' ') : NULL;

	sighting->kind = space				? SIGHTING_QUESTION
			 : news.type == CONTROL_SETTLED ? SIGHTING_ANSWER
							: SIGHTING_REFUSAL;
	sighting->question = news.value;
	if (space)
		snprintf(sighting->rule, sizeof(sighting->rule), "%.*s", (int)(space - news.data),
			 news.data);
	snprintf(sighting->text, sizeof(sighting->text), "%s", space ? space + 1 : news.data);
}

static int await(struct watch *watch, int input, int timeout, struct sighting *sighting,
		 struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const size_t count = watch->sandboxes.count;
	struct pollfd *polled = arena_alloc(&arena, (count + 2) * sizeof(*polled));

	for (size_t i = 0; i < count; i++)
		polled[i] =
			(struct pollfd){.fd = watch->sandboxes.items[i].socket, .events = POLLIN};
	polled[count] = (struct pollfd){.fd = watch->follower, .events = POLLIN};
	polled[count + 1] = (struct pollfd){.fd = input, .events = POLLIN};
	if (poll(polled, count + 2, timeout) < 0 && errno != EINTR)
		return error_errno(err, "cannot wait for the sandboxes");
	if (polled[count].revents)
		watch->must_look = registry_has_changed(watch->follower);
	for (size_t i = 0; i < count && !sighting->kind; i++)
		if (polled[i].revents)
			hear(&watch->sandboxes.items[i], sighting);
	if (!sighting->kind && polled[count + 1].revents)
		sighting->kind = SIGHTING_INPUT;
	return 0;
}

int watch_next(struct watch *watch, int input, int64_t deadline, struct sighting *sighting,
	       struct error *err)
{
	*sighting = (struct sighting){.kind = SIGHTING_NONE};
	do {
		TRY(watch->must_look
			    ? look_for_sandboxes(watch, sighting, err)
			    : await(watch, input, clock_sooner(-1, deadline), sighting, err));
	} while (!sighting->kind && (!deadline || clock_until(deadline) > 0));
	return 0;
}

void watch_close(struct watch *watch)
{
	LIST_EACH(sandbox, watch->sandboxes)
		fd_close(&sandbox->socket);
	fd_close(&watch->follower);
	arena_free(&watch->arena);
}
