/*
 * The network relay lives in the host's network namespace, without any privilege. Its agent lives
 * in the sandbox's, makes the sockets and routes that the relay needs there, and hears from no one
 * else.
 */
#pragma once

#include "ns/spec.h"
#include "proxy/network/order.h"
#include "proxy/network/routes.h"

/* Does what its filter forbids. LINK and RELAY are sockets to init and to the relay. */
int agent_open(const struct spec_ids *ids, const struct relay_plan *plan, int link, int relay,
	       struct routes *routes, struct error *err);
/* Returns when the relay hangs up. */
void agent_serve(const struct routes *routes, int link, int relay);
