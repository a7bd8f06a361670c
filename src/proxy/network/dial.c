/* Takes a connection from its acceptance to the server that it is for. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "proxy/network/state.h"

enum {
	NEXT_ADDRESS_SECONDS = 3,
	LAST_ADDRESS_SECONDS = 30,
};

static void close_side(int *fd, bool is_clean)
{
	if (!is_clean)
		setsockopt(*fd, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1},
			   sizeof(struct linger));
	fd_close(fd);
}

void dial_end(struct connection *connection, bool is_clean)
{
	struct net *net = connection->net;

	records_end(connection);
	lookup_forget(connection);
	pump_stop(connection);
	sniffer_free(&connection->sniffer);
	forward_free(&connection->head);
	if (event_initialized(&connection->event))
		event_del(&connection->event);
	close_side(&connection->client, is_clean);
	close_side(&connection->server, is_clean);
	*(connection->newer ? &connection->newer->older : &net->newest) = connection->older;
	if (connection->older)
		connection->older->newer = connection->newer;
	net->connection_count--;
	free(connection);
}

static struct ruling judge_full_name(const struct connection *connection)
{
	const struct listener *listener = connection->listener;

	if (!*connection->full_name)
		return (struct ruling){.allows = true};
	return hosts_judge_completed(&connection->net->rules, listener->target->destination.name,
				     connection->full_name, listener->port);
}

bool dial_is_allowed(const struct connection *connection)
{
	const struct listener *listener = connection->listener;

	return !listener->is_closed && judge_full_name(connection).allows &&
	       (!connection->has_address ||
		hosts_judge_resolved(&connection->net->rules, &connection->address, listener->port)
			.allows);
}

const char *dial_describe(struct arena *arena, const struct connection *connection)
{
	const struct listener *listener = connection->listener;
	const struct destination *destination =
		listener->target ? &listener->target->destination : NULL;

	if (!destination)
		return arena_format(arena, "port %d %s", listener->port,
				    listener->leads_inside ? "inside" : "of the host");
	return hosts_describe(arena, destination, listener->port);
}

void dial_say(struct connection *connection, const char *cause)
{
	AUTO_ARENA struct arena arena = {0};

	records_add(connection, OUTCOME_FAILED, cause);
	/* Waiting for a server on loopback by trying it again and again is usual. */
	if (connection->listener->target)
		net_notice(connection->net, "cannot reach %s%s: %s",
			   dial_describe(&arena, connection),
			   connection->proxy ? " through the proxy" : "", cause);
}

void dial_fail(struct connection *connection, const char *cause)
{
	dial_say(connection, cause);
	dial_end(connection, false);
}

static void try_next(struct connection *connection, int error);

static void on_connected(evutil_socket_t server, short events, void *argument)
{
	struct connection *connection = argument;
	int error = ETIMEDOUT;

	if (events & EV_WRITE)
		getsockopt(server, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof(error)});
	if (!error)
		records_add(connection, OUTCOME_ALLOWED, NULL);
	if (error)
		try_next(connection, error);
	else if (connection->proxy)
		tunnel_start(connection);
	else
		forward_or_pump(connection);
}

static int open_socket(struct connection *connection, const struct ip *ip)
{
	if (connection->listener->leads_inside)
		return net_ask_agent(connection->net, AGENT_DIAL, (struct ip_range){.start = *ip},
				     0);

	int fd = socket(ip_family(ip), SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);

	return fd < 0 ? -errno : fd;
}

static void try_next(struct connection *connection, int error)
{
	while (connection->tried < connection->candidate_count) {
		const struct destination *candidate = &connection->candidates[connection->tried++];
		const struct ip *ip = &candidate->ip;
		bool is_last = connection->tried == connection->candidate_count;
		union ip_endpoint endpoint;
		socklen_t size = ip_to_endpoint(ip, connection->port, &endpoint);

		if (!connection->proxy)
			connection->address = *candidate;
		if (!dial_is_allowed(connection)) {
			error = error ? error : EACCES;
			continue;
		}
		fd_replace(&connection->server, open_socket(connection, ip));
		if (connection->server < 0 ||
		    (connect(connection->server, &endpoint.any, size) < 0 &&
		     errno != EINPROGRESS)) {
			/* That this host lacks IPv6 says less than why IPv4 has failed. */
			error = error			 ? error
				: connection->server < 0 ? -connection->server
							 : errno;
			continue;
		}
		event_assign(&connection->event, connection->net->base, connection->server,
			     EV_WRITE, on_connected, connection);
		event_add(&connection->event,
			  &(struct timeval){.tv_sec = is_last ? LAST_ADDRESS_SECONDS
							      : NEXT_ADDRESS_SECONDS});
		return;
	}
	dial_fail(connection, strerror(error));
}

void dial_again(struct connection *connection)
{
	connection->tried--;
	try_next(connection, 0);
}

/* Keeps the answers that the rules allow. If some were found and none is left, says why. */
static bool choose_addresses(struct connection *connection, const struct target *target)
{
	const struct lookup *lookup = &target->lookup;
	struct net *net = connection->net;

	connection->candidate_count = 0;
	for (size_t i = 0; i < lookup->count; i++)
		if (target->tunnel ||
		    hosts_judge_resolved(&net->rules, &lookup->answers[i], connection->port).allows)
			connection->candidates[connection->candidate_count++] = lookup->answers[i];
	if (connection->candidate_count > 0 && !target->tunnel) {
		connection->address = connection->candidates[0];
		connection->has_address = true;
	}
	if (connection->candidate_count > 0 || lookup->count == 0)
		return true;
	targets_refuse(net, lookup->answers, connection->port,
		       hosts_judge(&net->rules, lookup->answers, connection->port).denial,
		       target->destination.name);
	return false;
}

/* If a search domain has made another name of the target's, that one must pass too. */
static bool accept_full_name(struct connection *connection, const struct target *target)
{
	if (target->tunnel)
		return true;
	memcpy(connection->full_name, target->lookup.full_name, sizeof(connection->full_name));

	const struct ruling ruling = judge_full_name(connection);
	const struct destination full = {.name = connection->full_name,
					 .class = "by a search domain"};

	if (!ruling.allows)
		targets_refuse(connection->net, &full, connection->port, ruling.denial,
			       target->destination.name);
	return ruling.allows;
}

/* NOLINTNEXTLINE(misc-no-recursion): once, for the proxy's own name. */
void dial_resolved(struct connection *connection, const struct target *target)
{
	if (!accept_full_name(connection, target) || !choose_addresses(connection, target)) {
		dial_end(connection, false);
	} else if (connection->proxy && !target->tunnel) {
		connection->port = connection->proxy->tunnel->port;
		lookup_await(connection->proxy, connection);
	} else if (connection->candidate_count == 0) {
		dial_fail(connection, target->lookup.failure);
	} else {
		try_next(connection, 0);
	}
}

static struct target *proxy_for(const struct listener *listener)
{
	struct target *proxies = listener->net->proxies;
	struct target *proxy = &proxies[listener->port == 80 && proxies[1].tunnel->host];
	const struct ruling bypass = hosts_judge(&proxy->tunnel->bypassed,
						 &listener->target->destination, listener->port);

	return proxy->tunnel->host && !bypass.denial ? proxy : NULL;
}

void dial_refuse_excess(const struct listener *listener, int client)
{
	struct net *net = listener->net;

	net_notice(net, "refused a connection: a sandbox may have %zu at once",
		   net->most_connections);
	records_refusal(net, listener->target ? listener->target->destination.name : NULL,
			listener->target && !listener->target->destination.name
				? &listener->target->destination.ip
				: NULL,
			listener->port, "too many connections");
	close_side(&client, false);
}

void dial_start(const struct listener *listener, int client)
{
	struct net *net = listener->net;
	struct connection *connection = net->connection_count < net->most_connections
						? calloc(1, sizeof(*connection))
						: NULL;

	if (!connection) {
		dial_refuse_excess(listener, client);
		return;
	}
	*connection = (struct connection){.net = net,
					  .listener = listener,
					  .client = client,
					  .server = -1,
					  .older = net->newest,
					  .port = listener->port};
	if (net->newest)
		net->newest->newer = connection;
	net->newest = connection;
	net->connection_count++;
	if (listener->target) {
		connection->proxy = proxy_for(listener);
		lookup_await(listener->target, connection);
		return;
	}
	connection->candidates[connection->candidate_count++].ip = ip_range_of("127.0.0.1").start;
	connection->candidates[connection->candidate_count++].ip = ip_range_of("::1").start;
	try_next(connection, 0);
}
