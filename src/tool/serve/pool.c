/* Sandboxes that are made ahead, for the profiles that runs are using. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/looks.h"
#include "base/text.h"
#include "tool/serve/server.h"

enum {
	SPARES = 3, /* For each profile. */
	/* Not at once, when it would take a processor from the run, or from the reader of its
	 * answer. */
	REFILL_AFTER_MS = 3,
	/* For what no look shows, such as an account in LDAP. */
	OLDEST_SECONDS = 600,
};

int pool_open(struct server *server, struct error *err)
{
	server->mount_table = open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC);
	if (server->mount_table < 0)
		return error_errno(err, "cannot watch the mounts in /proc/self/mountinfo");
	server->demands[0] = (struct demand){
		.profile = strdup("{}"), .uses = 2, .may_wait = worker_may_wait(server->policy)};
	server->refill_at = clock_milliseconds();
	return 0;
}

static uint64_t count_mount_changes(struct server *server)
{
	server->mount_changes +=
		poll(&(struct pollfd){.fd = server->mount_table, .events = POLLPRI}, 1, 0) != 0;
	return server->mount_changes;
}

bool pool_is_current(const struct hosted *sandbox)
{
	return sandbox->may_wait &&
	       sandbox->mount_changes == count_mount_changes(sandbox->server) &&
	       clock_uptime() - sandbox->made_at < OLDEST_SECONDS &&
	       looks_still_hold(&sandbox->looks);
}

static bool is_spare_for(const struct hosted *sandbox, const char *profile)
{
	return sandbox->role == HOSTED_SPARE && text_equal(sandbox->profile, profile);
}

static void drop_spares(struct server *server, const char *profile)
{
	struct hosted *sandbox;

	TAILQ_FOREACH(sandbox, &server->sandboxes, link)
		if (is_spare_for(sandbox, profile))
			hosted_end(sandbox, 0);
}

static struct demand *find_demand(struct server *server, const char *profile)
{
	for (size_t i = 0; i < MOST_DEMANDS; i++)
		if (text_equal(server->demands[i].profile, profile))
			return &server->demands[i];
	return NULL;
}

/* Profiles that are used once, with a path of their own each, must not push the others out. */
static struct demand *add_demand(struct server *server, const char *profile)
{
	struct demand *oldest = server->demands;

	for (struct demand *demand = oldest; demand < server->demands + MOST_DEMANDS; demand++)
		if ((demand->uses > 1) == (oldest->uses > 1) ? demand->used_at < oldest->used_at
							     : demand->uses <= 1)
			oldest = demand;
	drop_spares(server, oldest->profile);
	free(oldest->profile);
	*oldest = (struct demand){.profile = strdup(profile)};
	return oldest;
}

static void plan_refill(struct server *server)
{
	if (!server->refill_at)
		server->refill_at = clock_milliseconds() + REFILL_AFTER_MS;
}

int pool_take(struct server *server, const char *profile, struct hosted **taken, struct error *err)
{
	struct demand *demand = find_demand(server, profile);

	demand = demand ? demand : add_demand(server, profile);
	demand->uses++;
	demand->used_at = clock_milliseconds();
	plan_refill(server);
	TAILQ_FOREACH(*taken, &server->sandboxes, link) {
		if (is_spare_for(*taken, profile)) {
			(*taken)->role = HOSTED_FRESH;
			return 0;
		}
	}
	/* If this one fails, so would spares. */
	demand->may_wait = false;
	return hosted_start(server, profile, HOSTED_FRESH, taken, err);
}

void pool_discard(struct hosted *sandbox)
{
	sandbox->role = HOSTED_USED;
	plan_refill(sandbox->server);
}

void pool_learn(const struct hosted *sandbox)
{
	struct demand *demand = find_demand(sandbox->server, sandbox->profile);

	if (!demand || sandbox->was_made_ahead || sandbox->role != HOSTED_FRESH)
		return;
	demand->may_wait = sandbox->may_wait;
	plan_refill(sandbox->server);
}

static int refill(void *self, struct error *ignored)
{
	struct server *server = self;
	struct hosted *sandbox;
	struct error err;

	server->refill_at = 0;
	count_mount_changes(server);
	TAILQ_FOREACH(sandbox, &server->sandboxes, link)
		if (sandbox->role == HOSTED_USED)
			hosted_end(sandbox, 0);
	for (struct demand *demand = server->demands; demand < server->demands + MOST_DEMANDS;
	     demand++) {
		size_t count = 0;

		if (demand->uses < 2 || !demand->may_wait)
			continue;
		TAILQ_FOREACH(sandbox, &server->sandboxes, link)
			count += is_spare_for(sandbox, demand->profile);
		while (count++ < SPARES &&
		       hosted_start(server, demand->profile, HOSTED_SPARE, &sandbox, &err) == 0)
			;
	}
	return 0;
}

void pool_watch(struct server *server, struct loop *loop)
{
	if (!server->rpc.has_ended)
		loop_at(loop, server->refill_at, refill, server);
}

void pool_close(struct server *server)
{
	for (size_t i = 0; i < MOST_DEMANDS; i++)
		free(server->demands[i].profile);
	fd_close(&server->mount_table);
}
