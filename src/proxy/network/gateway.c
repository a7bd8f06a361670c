/*
 * Connections to the hosts of --secret and --allow-http are handed to HAProxy, as its "sockpair@"
 * addresses take them: a descriptor, with two bytes. It hands its own to us in the same way.
 */
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/socket.h"
#include "base/text.h"
#include "proxy/network/state.h"

enum {
	TLS_HANDSHAKE = 22, /* The first byte of its first record. */
};

/* The listener is for the gateway's own connections, which pass as any other does. */
struct gateway_link {
	struct listener listener;
	const struct gateway_host *host;
	struct event event;
	size_t waiting; /* Clients that have not been handed over yet. */
};

struct waiting_client {
	struct gateway_link *link;
	int socket;
};

static void release(struct waiting_client *client)
{
	client->link->waiting--;
	close(client->socket);
	free(client);
}

/* A channel holds a few hundred connections. In a burst, the rest wait here for room in it. */
static void hand_over(evutil_socket_t channel, short events, void *argument)
{
	struct waiting_client *client = argument;
	struct net *net = client->link->listener.net;

	if (socket_send(channel, "\0", GATEWAY_PARCEL_SIZE, &client->socket, 1) < 0) {
		if ((errno == EAGAIN || errno == ETOOMANYREFS) &&
		    event_base_once(net->base, channel, EV_WRITE, hand_over, client, NULL) == 0)
			return;
		net_notice(net, "cannot reach %s: the HTTP gateway takes no connection: %s",
			   client->link->host->name, strerror(errno));
	}
	release(client);
}

static void on_first_byte(evutil_socket_t socket, short events, void *argument)
{
	struct waiting_client *client = argument;
	const struct gateway_channel *channels = client->link->host->channels;
	char first = 0;

	/* HAProxy takes it for a Unix socket, and would leave a body waiting for its header's ACK.
	 */
	setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
	if (recv(socket, &first, 1, MSG_PEEK) == 1)
		hand_over(channels[first == TLS_HANDSHAKE ? GATEWAY_TLS : GATEWAY_PLAIN].own_end, 0,
			  client);
	else
		release(client);
}

static void on_gateways_connection(evutil_socket_t channel, short events, void *argument)
{
	struct gateway_link *link = argument;
	int fd = -1;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(fd))];
	struct iovec data = {.iov_base = (char[GATEWAY_PARCEL_SIZE]){0},
			     .iov_len = GATEWAY_PARCEL_SIZE};
	struct msghdr message = {.msg_iov = &data,
				 .msg_iovlen = 1,
				 .msg_control = control,
				 .msg_controllen = sizeof(control)};
	const ssize_t size = recvmsg(channel, &message, MSG_CMSG_CLOEXEC);
	const struct cmsghdr *header = size > 0 ? CMSG_FIRSTHDR(&message) : NULL;

	if (size == 0 || (size < 0 && errno != EAGAIN))
		event_del(&link->event);
	if (!header || header->cmsg_type != SCM_RIGHTS)
		return;
	memcpy(&fd, CMSG_DATA(header), sizeof(fd));
	fcntl(fd, F_SETFL, O_NONBLOCK);
	dial_start(&link->listener, fd);
}

static struct gateway_link *link_for(const struct listener *listener,
				     const struct gateway_host *host)
{
	struct net *net = listener->net;

	LIST_EACH(link, net->gateway_links)
		if ((*link)->host == host)
			return *link;

	struct gateway_link *link = arena_alloc(&net->arena, sizeof(*link));

	*link = (struct gateway_link){.listener = {.net = net,
						   .target = listener->target,
						   .port = listener->port,
						   .is_gateways = true},
				      .host = host};
	for (size_t i = 0; i < COUNT_OF(host->channels); i++)
		fcntl(host->channels[i].own_end, F_SETFL, O_NONBLOCK);
	event_assign(&link->event, net->base, host->channels[GATEWAY_OUTGOING].own_end,
		     EV_READ | EV_PERSIST, on_gateways_connection, link);
	event_add(&link->event, NULL);
	LIST_ADD(&net->arena, net->gateway_links, link);
	return link;
}

const struct gateway_host *gateway_host_of(const struct net *net, const char *name, int port)
{
	LIST_EACH(host, net->plan->gateway_hosts)
		if (host->port == port && text_equal(host->name, name))
			return host;
	return NULL;
}

bool gateway_takes(const struct listener *listener, int client)
{
	struct net *net = listener->net;
	const struct gateway_host *host =
		listener->target
			? gateway_host_of(net, listener->target->destination.name, listener->port)
			: NULL;

	if (!host)
		return false;

	struct gateway_link *link = link_for(listener, host);
	struct waiting_client *waiting =
		link->waiting < net->most_connections ? malloc(sizeof(*waiting)) : NULL;

	if (!waiting) {
		dial_refuse_excess(listener, client);
		return true;
	}
	*waiting = (struct waiting_client){.link = link, .socket = client};
	link->waiting++;
	if (event_base_once(net->base, client, EV_READ, on_first_byte, waiting, NULL) < 0)
		release(waiting);
	return true;
}

void gateway_note_strays(const struct connection *connection, const void *bytes, size_t size)
{
	AUTO_ARENA struct arena arena = {0};
	const struct listener *listener = connection->listener;

	LIST_EACH(stand_in, connection->net->plan->stand_ins)
		if (memmem(bytes, size, stand_in->text, strlen(stand_in->text)))
			net_notice(connection->net, GATEWAY_STRAY_FORMAT, stand_in->name,
				   hosts_spell(&arena, listener->target->destination.name,
					       listener->port),
				   GATEWAY_ONLY "over HTTPS");
}
