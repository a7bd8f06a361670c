/*
 * The network relay lives in the host's network namespace, without any privilege. Its agent lives
 * in the sandbox's, makes the sockets and routes that the relay needs there, and hears from no one
 * else.
 */
#pragma once

#include "ns/spec.h"
#include "proxy/network/order.h"

/* For a process of its own. LINK and RELAY are sockets to init and to the relay. */
void agent_main(const struct spec_ids *ids, const struct relay_plan *plan, int link, int relay);
