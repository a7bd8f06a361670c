/* The network relay: it answers names inside the sandbox, and carries connections across. */
#pragma once

#include "proxy/network/order.h"

struct net;

/*
 * Does what its filter forbids. LAUNCHER, AGENT and RESOLVER are sockets to those; PUBLISHED has a
 * listener for each of the plan's published ports, or else the one for its front. For a process of
 * its own, since nothing is ever freed.
 */
int net_open(const struct relay_plan *plan, int launcher, int agent, int resolver,
	     const int *published, struct net **opened, struct error *err);
/* Returns once the launcher has hung up, and what the sandbox sent last has gone out. */
int net_serve(struct net *net, struct error *err);
