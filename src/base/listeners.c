#include "base/listeners.h"

#include <linux/inet_diag.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <stdalign.h>
#include <string.h>

static struct tcp_listener read_listener(struct nlmsghdr *part)
{
	struct inet_diag_msg *socket = NLMSG_DATA(part);
	const size_t size = socket->idiag_family == AF_INET ? 4 : sizeof(struct ip);
	struct tcp_listener listener = {.ip = ip_range_of("0.0.0.0").start,
					.port = ntohs(socket->id.idiag_sport),
					.device = socket->id.idiag_if};
	ssize_t left = (ssize_t)NLMSG_PAYLOAD(part, sizeof(*socket));

	memcpy(listener.ip.bytes + sizeof(listener.ip) - size, socket->id.idiag_src, size);
	for (struct rtattr *detail = (struct rtattr *)(socket + 1); RTA_OK(detail, left);
	     detail = RTA_NEXT(detail, left))
		if (detail->rta_type == INET_DIAG_SKV6ONLY)
			listener.is_v6_only = *(uint8_t *)RTA_DATA(detail);
	return listener;
}

static bool add_family(struct arena *arena, int diag, uint8_t family, tcp_listener_list *listeners)
{
	const struct {
		struct nlmsghdr header;
		struct inet_diag_req_v2 body;
	} request = {.header = {.nlmsg_len = sizeof(request),
				.nlmsg_type = SOCK_DIAG_BY_FAMILY,
				.nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP},
		     .body = {.sdiag_family = family,
			      .sdiag_protocol = IPPROTO_TCP,
			      .idiag_states = 1 << TCP_LISTEN}};
	alignas(struct nlmsghdr) char answer[8192];
	ssize_t size = send(diag, &request, sizeof(request), MSG_DONTWAIT);

	while (size > 0 && (size = recv(diag, answer, sizeof(answer), MSG_DONTWAIT)) > 0) {
		ssize_t left = size;

		for (struct nlmsghdr *part = (struct nlmsghdr *)answer; NLMSG_OK(part, left);
		     part = NLMSG_NEXT(part, left)) {
			/* Both the end and an error begin with an errno. */
			if (part->nlmsg_type != SOCK_DIAG_BY_FAMILY)
				return *(int *)NLMSG_DATA(part) == 0;
			LIST_ADD(arena, *listeners, read_listener(part));
		}
	}
	return false;
}

bool listeners_list(struct arena *arena, int diag, tcp_listener_list *listeners)
{
	const bool is_told = add_family(arena, diag, AF_INET, listeners);

	add_family(arena, diag, AF_INET6, listeners);
	return is_told;
}

bool listener_takes(const struct tcp_listener *listener, const struct ip *ip)
{
	if (!ip_is_any(&listener->ip))
		return memcmp(&listener->ip, ip, sizeof(*ip)) == 0;
	return ip_family(ip) == AF_INET ? !listener->is_v6_only
					: ip_family(&listener->ip) == AF_INET6;
}
