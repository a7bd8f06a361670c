/* Has the resolver look a name up, once for all the connections that want one. */
#include <fcntl.h>
#include <ifaddrs.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "proxy/network/state.h"

enum {
	KEPT_MS = 10000,
	FAILURE_KEPT_MS = 1000,
	MOST_AT_ONCE = 64,
};

static const char *const failures[RESOLVER_OUTCOMES] = {
	[RESOLVER_FAILED] = "fortify's resolver has died, or cannot start a process",
	[RESOLVER_NO_ANSWER] = "no name server answers",
	[RESOLVER_REFUSED] = "the name server refuses to look it up",
	[RESOLVER_SERVER_FAILURE] = "the name server has failed to look it up",
	[RESOLVER_NO_NAME] = "that name is not known",
	[RESOLVER_FOUND] = "that name has no address",
};

static void mark_own(struct destination *addresses, size_t count)
{
	struct ifaddrs *all = NULL;
	bool is_blind = getifaddrs(&all) < 0;

	for (struct destination *address = addresses; address < addresses + count; address++) {
		bool is_own = is_blind;

		for (const struct ifaddrs *own = all; own; own = own->ifa_next) {
			struct ip ip;

			if (!own->ifa_addr || (own->ifa_addr->sa_family != AF_INET &&
					       own->ifa_addr->sa_family != AF_INET6))
				continue;
			ip_from_endpoint(own->ifa_addr, &ip);
			is_own |= memcmp(&ip, &address->ip, sizeof(ip)) == 0;
		}
		address->class = ip_class(&address->ip);
		if (is_own && !address->class)
			address->class = is_blind ? "perhaps this host's own" : "this host's own";
	}
	freeifaddrs(all);
}

static void wake_all(struct target *target)
{
	struct connection *next = target->lookup.waiting;

	target->lookup.waiting = NULL;
	while (next) {
		struct connection *connection = next;

		next = connection->next_waiting;
		connection->awaited = NULL;
		dial_resolved(connection, target);
	}
}

/* IPv4 goes first: where IPv6 is broken, it fails only by timing out. */
static void keep(struct target *target, const struct resolution *found)
{
	static const int families[] = {AF_INET, AF_INET6};
	struct lookup *lookup = &target->lookup;

	*lookup = (struct lookup){.waiting = lookup->waiting};
	lookup->failure = failures[MIN(found->outcome, RESOLVER_FOUND)];
	lookup->expires = clock_milliseconds() + (found->count ? KEPT_MS : FAILURE_KEPT_MS);
	memcpy(lookup->full_name, found->full_name, HOST_LONGEST_NAME);
	for (size_t i = 0; i < COUNT_OF(families); i++)
		for (size_t j = 0; j < MIN(found->count, MOST_ANSWERS); j++)
			if (ip_family(&found->addresses[j]) == families[i])
				lookup->answers[lookup->count++].ip = found->addresses[j];
	mark_own(lookup->answers, lookup->count);
	wake_all(target);
}

static void on_resolved(evutil_socket_t pipe, short events, void *argument);

static void ask_resolver(struct target *target)
{
	const char *name = target->destination.name;
	struct net *net = target->net;
	int ends[2] = {-1, -1};

	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) == 0 &&
	    message_send_data(net->resolver, RESOLVER_NAME, 0, name, strlen(name)) == 0 &&
	    message_send_fd(net->resolver, RESOLVER_PIPE, 0, ends[1]) == 0 &&
	    event_base_once(net->base, ends[0], EV_READ, on_resolved, target, NULL) == 0) {
		net->lookup_count++;
	} else {
		fd_close(&ends[0]);
		keep(target, &(struct resolution){.outcome = RESOLVER_FAILED});
	}
	fd_close(&ends[1]);
}

static void ask_for_queued(struct net *net)
{
	while (net->first_queued && net->lookup_count < MOST_AT_ONCE) {
		struct target *target = net->first_queued;

		net->first_queued = target->lookup.next_queued;
		ask_resolver(target);
	}
}

static void on_resolved(evutil_socket_t pipe, short events, void *argument)
{
	struct target *target = argument;
	struct resolution found;

	if (read(pipe, &found, sizeof(found)) != sizeof(found))
		found = (struct resolution){.outcome = RESOLVER_FAILED};
	close(pipe);
	target->net->lookup_count--;
	keep(target, &found);
	ask_for_queued(target->net);
}

static void begin_lookup(struct target *target)
{
	struct resolution itself = {
		.outcome = RESOLVER_FOUND, .count = 1, .addresses = {target->destination.ip}};
	struct net *net = target->net;

	/* The proxy's name may be an address. Every connection needs it, so it waits for no other.
	 */
	if (!target->destination.name || ip_parse(target->destination.name, itself.addresses)) {
		keep(target, &itself);
	} else if (target->tunnel) {
		ask_resolver(target);
	} else {
		*(net->first_queued ? &net->last_queued->lookup.next_queued : &net->first_queued) =
			target;
		net->last_queued = target;
		ask_for_queued(net);
	}
}

/* Behind a proxy, the host's resolver often answers nothing at all. */
static void on_impatience(evutil_socket_t unused, short events, void *argument)
{
	struct target *target = argument;

	if (!target->lookup.is_pending)
		return;
	target->lookup.expires = clock_milliseconds() + KEPT_MS;
	wake_all(target);
}

void lookup_await(struct target *target, struct connection *connection)
{
	struct lookup *lookup = &target->lookup;
	struct net *net = target->net;

	if (clock_milliseconds() < lookup->expires) {
		dial_resolved(connection, target);
		return;
	}
	if (connection->proxy && !target->tunnel && !lookup->waiting)
		event_base_once(net->base, -1, EV_TIMEOUT, on_impatience, target,
				&(struct timeval){.tv_sec = 1});
	connection->awaited = lookup;
	connection->next_waiting = lookup->waiting;
	lookup->waiting = connection;
	if (lookup->is_pending)
		return;
	lookup->is_pending = true;
	begin_lookup(target);
}

void lookup_forget(struct connection *connection)
{
	struct connection **link = connection->awaited ? &connection->awaited->waiting : NULL;

	while (link && *link != connection)
		link = &(*link)->next_waiting;
	if (link)
		*link = connection->next_waiting;
}
