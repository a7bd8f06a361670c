/* The relay: --allow-host and the other network rules, --ask and --network-log. */
#pragma once

#include "plan/planner.h"
#include "proxy/network/order.h"
#include "proxy/network/protocol.h"

DECLARE_PART(plan, relay_plan);

int plan_relay(struct planner *planner);
int plan_network_log(struct planner *planner);
int plan_network_log_cover(struct planner *planner);
/* Fails, since the variable that names the proxy cannot be understood. */
int plan_refuse_tunnel(const struct tunnel *tunnel, const char *origin, struct error *err);
/* Fails if RULE allows addresses that --relay-range has taken. */
int plan_check_range(const struct relay_plan *relay, const struct host_rule *rule,
		     const char *origin, struct error *err);
/* Fails if PORT would lead back to the host. */
int plan_check_published(const struct published_port *port, const port_list *host_ports,
			 struct error *err);

/* One that the HTTP gateway has judged. A status or a text that is not known is -1 or NULL. */
struct logged_request {
	const char *host;
	int port;
	const char *method, *path;
	int status;
	enum outcome outcome;
	const char *reason;
};

void network_log_request(struct launch *launch, const struct logged_request *request);

/* Changes to a running relay. Neither waits: it is started if need be, and makes them in order. */

/* The host's port is taken at once, and connections to it wait for the relay. */
int network_publish(struct launcher *launcher, const struct published_port *port,
		    struct error *err);
/* Closes the host's port OUTSIDE, and cuts its connections. */
int network_withdraw(struct launcher *launcher, int outside, struct error *err);

/* Whether this PORT inside leads to the host's, or is or was published. */
bool network_has_carried(const struct launcher *launcher, int port);

/* Whether a host has been granted, so that the relay now tells which addresses are refused. */
bool network_has_granted_host(const struct launcher *launcher);
