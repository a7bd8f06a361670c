/* The key keeps a connection in. This only spares it the wait for an answer that cannot come. */
#include <errno.h>

#include "base/fd.h"
#include "base/listeners.h"
#include "proxy/broker/state.h"

enum {
	LOOPBACK_DEVICE = 1, /* Its index, in every network namespace. */
	DNS_PORT = 53,
};

static bool is_local(const struct ip *ip)
{
	if (ip_is_loopback(ip))
		return true;

	AUTO_CLOSE int fd = socket(ip_family(ip), SOCK_DGRAM | SOCK_CLOEXEC, 0);
	union ip_endpoint endpoint;
	const socklen_t size = ip_to_endpoint(ip, 0, &endpoint);

	return bind(fd, &endpoint.any, size) == 0;
}

static int refuse(struct broker *broker, const struct ip *ip, int port, int error)
{
	AUTO_ARENA struct arena arena = {0};
	const char *subject = arena_format(&arena, "%s:%d", ip_format(ip).text, port);
	struct refusal refusal =
		refusal_of(REFUSAL_NET, port == DNS_PORT ? "a name server" : subject,
			   "without namespaces, only fortify's proxy leads out",
			   error == ECONNREFUSED && port != DNS_PORT
				   ? "start that server inside, or add --net"
				   : "have the program obey https_proxy, or add --net");

	/* Programs connect a socket of UDP to see whether there is a route. */
	refusal.is_minor = true;
	refusal.tells_of_host = true;
	if (port)
		refusal_send(&broker->guard.launcher, refusal);
	return -error;
}

int broker_check_peer(struct broker *broker, const union ip_endpoint *peer)
{
	AUTO_ARENA struct arena arena = {0};
	tcp_listener_list listeners = {0};
	bool is_outside = false;
	struct ip ip;
	const int port = ip_from_endpoint(&peer->any, &ip);

	if (ip_is_any(&ip))
		ip = ip_range_of(ip_family(&ip) == AF_INET ? "127.0.0.1" : "::1").start;
	if (!is_local(&ip))
		return refuse(broker, &ip, port, ENETUNREACH);
	if (!listeners_list(&arena, broker->diag, &listeners))
		return 0;
	LIST_EACH(listener, listeners) {
		if (listener->port != port || !listener_takes(listener, &ip))
			continue;
		if (listener->device == LOOPBACK_DEVICE)
			return 0;
		is_outside = true;
	}
	return is_outside || port == DNS_PORT ? refuse(broker, &ip, port, ECONNREFUSED)
					      : -ECONNREFUSED;
}
