#include "proxy/network/agent.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/netlink.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/fd.h"
#include "ns/helper_link.h"
#include "proxy/confine.h"
#include "proxy/network/protocol.h"

static int serve_request(const struct routes *routes, const struct message *request, int *fd)
{
	struct ip_range range;

	memcpy(&range, request->data, sizeof(range));
	if (request->type == AGENT_ROUTE_ALL)
		return routes_set_up(routes);
	if (request->type == AGENT_ROUTE)
		return routes_make_local(routes, &range);
	if (request->type == AGENT_HOLD)
		return routes_hold(routes, &range);
	*fd = request->type == AGENT_LISTEN ? ip_bind(&range.start, request->value, SOCK_STREAM)
					    : socket(ip_family(&range.start),
						     SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	return *fd < 0 ? -errno : 0;
}

/* A raw socket of IPv6 is shown no IP header. The filter lets only SYNs through. */
static int open_observer(int family)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_B | BPF_ABS, 16),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 127, 5, 0),
		BPF_STMT(BPF_LDX | BPF_B | BPF_MSH, 0),
		BPF_STMT(BPF_LD | BPF_B | BPF_IND, 13),
		BPF_STMT(BPF_ALU | BPF_AND | BPF_K, 0x12),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0x02, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, UINT16_MAX),
		BPF_STMT(BPF_RET | BPF_K, 0),
	};
	const unsigned short skipped = family == AF_INET ? 0 : 3;
	struct sock_fprog program = {.len = COUNT_OF(steps) - skipped, .filter = steps + skipped};
	AUTO_CLOSE int fd = socket(family, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, IPPROTO_TCP);

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof(program)) < 0 ||
	    (family == AF_INET6 &&
	     setsockopt(fd, IPPROTO_IPV6, IPV6_RECVPKTINFO, &(int){1}, sizeof(int)) < 0))
		return -1;
	return fd_take(&fd);
}

/* Only a whole header and one question get through: libevent 2.1 crashes on less. */
static int open_resolver(void)
{
	enum {
		UDP_HEADER = 8,
		QUESTION_COUNT_AT = 4,
		SHORTEST_QUERY = 17
	};
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_B | BPF_ABS, UDP_HEADER + SHORTEST_QUERY - 1),
		BPF_STMT(BPF_LD | BPF_H | BPF_ABS, UDP_HEADER + QUESTION_COUNT_AT),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 1, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, UINT16_MAX),
		BPF_STMT(BPF_RET | BPF_K, 0),
	};
	struct sock_fprog program = {.len = COUNT_OF(steps), .filter = steps};
	const struct ip resolver = ip_range_of(HOSTS_RESOLVER).start;
	AUTO_CLOSE int fd = ip_bind(&resolver, 53, SOCK_DGRAM);

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof(program)) < 0)
		return -1;
	return fd_take(&fd);
}

/* A kernel may lack IPv6. */
static int hand_over(int relay, enum agent_message type, int fd, bool is_v6)
{
	if (fd < 0 && is_v6 && (errno == EAFNOSUPPORT || errno == EADDRNOTAVAIL))
		return 0;
	return message_give_fd(relay, type, 0, fd);
}

static int hand_first_sockets_over(const struct relay_plan *plan, int relay)
{
	const struct ip loopbacks[] = {ip_range_of("127.0.0.1").start, ip_range_of("::1").start};

	if (hand_over(relay, AGENT_RESOLVER, open_resolver(), false) < 0)
		return -1;
	for (size_t i = 0; i < COUNT_OF(loopbacks); i++) {
		if (hand_over(relay, AGENT_OBSERVER, open_observer(ip_family(&loopbacks[i])), i) <
		    0)
			return -1;
		LIST_EACH(port, plan->host_ports)
			if (hand_over(relay, AGENT_HOST_PORT,
				      ip_bind(&loopbacks[i], *port, SOCK_STREAM), i) < 0)
				return -1;
	}
	return message_send(relay, AGENT_READY, 0);
}

static int open_routes(const struct relay_plan *plan, struct routes *routes, struct error *err)
{
	/* These are this namespace's own. A container's read-only /proc/sys leaves them as they
	 * are. */
	fd_write_file("/proc/sys/net/ipv4/ip_unprivileged_port_start", "0");
	/* It paces no packets. */
	fd_write_file("/proc/sys/net/ipv4/tcp_congestion_control", "reno");
	routes->netlink = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
	if (routes->netlink < 0 || (!plan->only_observes && (errno = -routes_set_up(routes)) != 0))
		return error_errno(err, "cannot set the routes of the network rules up");
	return 0;
}

int agent_open(const struct spec_ids *ids, const struct relay_plan *plan, int link, int relay,
	       struct routes *routes, struct error *err)
{
	*routes = (struct routes){.netlink = -1, .names = plan->range};
	TRY(confine_join_sandbox(link, ids, err));
	TRY(open_routes(plan, routes, err));
	if (hand_first_sockets_over(plan, relay) < 0)
		return error_errno(err, "cannot make the network relay's sockets");
	return 0;
}

void agent_serve(const struct routes *routes, int link, int relay)
{
	struct message request;
	struct error ignored;

	message_send(link, LINK_READY, 0);
	close(link);
	while (message_receive(relay, messages_to_agent, PHASE_RELAYING, &request, &ignored) == 0) {
		AUTO_CLOSE int fd = -1;
		int error = -serve_request(routes, &request, &fd);

		message_send_fd(relay, AGENT_ANSWER, error, fd);
	}
}
