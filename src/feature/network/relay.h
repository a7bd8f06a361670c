/* The launcher's hold on the network relay's process. */
#pragma once

#include "feature/network/questions.h"
#include "run/spawn.h"

struct network {
	struct report *report; /* NULL until it is prepared. */
	const struct plan *plan;
	struct sandbox *sandbox;
	struct arena arena;
	LIST(int) published;
	port_list host_ports;
	int namespace; /* The sandbox's, while the relay is yet to be started; otherwise -1. */
	int link;      /* To the agent of such a relay, until both have started; otherwise -1. */
	pid_t pid, resolver_pid;
	int socket; /* -1 unless it is running. */
	bool has_started;
	struct questions questions;

	int changes_awaited;
	int opening_port; /* The host port that one of them is for, or 0. */
	/* Why a change has failed, for whoever has cleared its code and waits. */
	struct error failure;
};

/* Takes the published ports. network_stop() must follow in any case. */
int network_prepare(struct network *network, struct report *report, const struct plan *plan,
		    struct sandbox *sandbox, struct error *err);
/* Starts the relay, its agent and its resolver. LINK is the socket in INIT_NETWORK_AGENT. */
int network_start(struct network *network, int link, struct error *err);
/* Waits until its first rules hold. */
int network_await_start(struct network *network, struct error *err);

/*
 * Changes, for a plan whose relay is_used or is_on_call. None waits: the relay is started if need
 * be, and makes them in order. They all hold once changes_awaited is 0.
 */

/* The host's port is taken at once, and connections to it wait for the relay. */
int network_publish(struct network *network, const struct published_port *port, struct error *err);
/* Closes the host's port OUTSIDE, and cuts its connections. */
int network_withdraw(struct network *network, int outside, struct error *err);
int network_allow(struct network *network, const struct host_rule *rule, struct error *err);
/* Cuts the connections that no other rule allows. */
int network_revoke(struct network *network, const struct host_rule *rule, struct error *err);
/* For one port at a time. */
int network_open_host_port(struct network *network, int port, struct error *err);
int network_close_host_port(struct network *network, int port, struct error *err);

/* Refuses the connections that wait for the question of that NUMBER, if any still do. */
int network_decline(struct network *network, int number, struct error *err);

/* Call this when its socket is readable. */
void network_attend(struct network *network);

/* Lets it deliver what the sandbox sent last. */
void network_stop(struct network *network);
