/* What the relay tells the launcher for --network-log. */
#include <arpa/inet.h>
#include <linux/tcp.h>
#include <stdio.h>

#include "proxy/network/state.h"

_Static_assert(sizeof(struct record) <= sizeof(struct error), "it must fit into a message");

static void send_record(struct net *net, struct record record, const char *host,
			const struct ip *address, const char *reason)
{
	snprintf(record.host, sizeof(record.host), "%s", host ? host : "");
	snprintf(record.reason, sizeof(record.reason), "%s", reason ? reason : "");
	if (address)
		inet_ntop(ip_family(address),
			  address->bytes + (ip_family(address) == AF_INET ? 12 : 0), record.address,
			  sizeof(record.address));
	message_send_data(net->refusals.socket, RELAY_RECORD, 0, &record, sizeof(record));
}

void records_refusal(struct net *net, const char *host, const struct ip *address, int port,
		     const char *reason)
{
	if (net->plan->log)
		send_record(net, (struct record){.outcome = OUTCOME_REFUSED, .port = port}, host,
			    address, reason);
}

/* The kernel counts for us, but it takes the end of a direction for one more byte. */
static void count_bytes(const struct connection *connection, struct record *record)
{
	struct tcp_info counts = {0};

	getsockopt(connection->server, IPPROTO_TCP, TCP_INFO, &counts,
		   &(socklen_t){sizeof(counts)});

	const int64_t to_server = (int64_t)(counts.tcpi_bytes_sent - counts.tcpi_bytes_retrans) +
				  counts.tcpi_notsent_bytes -
				  (counts.tcpi_notsent_bytes && connection->flows[0].is_over);
	const int64_t from_server = (int64_t)counts.tcpi_bytes_received -
				    (counts.tcpi_bytes_received && connection->flows[1].is_over);

	record->sent = record->is_inbound ? from_server : to_server;
	record->received = record->is_inbound ? to_server : from_server;
}

/* Behind a proxy, only the proxy knows where a name leads. */
static const struct ip *address_of(const struct connection *connection)
{
	const struct target *target = connection->listener->target;

	if (target && !target->destination.name)
		return &target->destination.ip;
	return connection->proxy || !connection->tried ? NULL : &connection->address.ip;
}

void records_add(struct connection *connection, enum outcome outcome, const char *reason)
{
	const struct listener *listener = connection->listener;
	struct net *net = connection->net;

	if (!(net->plan->log || net->plan->records) ||
	    (outcome == OUTCOME_ALLOWED && connection->was_made))
		return;
	connection->was_made |= outcome == OUTCOME_ALLOWED;
	if (!connection->number)
		connection->number = ++net->connections_logged;

	struct record record = {.outcome = outcome,
				.connection = connection->number,
				.is_inbound = listener->leads_inside,
				.port = listener->port};

	if (outcome == OUTCOME_CLOSED)
		count_bytes(connection, &record);
	send_record(net, record, listener->target ? listener->target->destination.name : NULL,
		    address_of(connection), reason);
}

void records_end(struct connection *connection)
{
	if (connection->was_made)
		records_add(connection, OUTCOME_CLOSED, NULL);
	else if (!connection->number && (connection->tried || connection->awaited))
		records_add(connection, OUTCOME_FAILED, "it was cut before the server answered");
}
