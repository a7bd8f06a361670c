/* The TCP sockets that listen in a network namespace, as the kernel lists them. */
#pragma once

#include "base/arena.h"
#include "base/ip.h"

struct tcp_listener {
	struct ip ip;
	int port;
	unsigned int device; /* The index of the one that it is bound to, or 0. */
	bool is_v6_only;
};

typedef LIST(struct tcp_listener) tcp_listener_list;

/* DIAG is a socket of NETLINK_SOCK_DIAG. False if the kernel does not tell. */
bool listeners_list(struct arena *arena, int diag, tcp_listener_list *listeners);
/* Whether a connection to the local address IP would come to LISTENER. */
bool listener_takes(const struct tcp_listener *listener, const struct ip *ip);
