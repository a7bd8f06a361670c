/* The launcher's hold on the network relay's process. */
#pragma once

#include "feature/network/network.h"
#include "feature/network/questions.h"
#include "run/helper.h"
#include "run/launcher.h"
#include "run/spawn.h"

struct relay_run {
	struct launch *launch;
	struct report *report;
	const struct plan *plan;
	struct sandbox *sandbox;
	struct arena arena;
	LIST(int) published;
	port_list host_ports;
	port_list once_published; /* The ports inside, since the launch. */
	int namespace; /* The sandbox's, while the relay is yet to be started; otherwise -1. */
	int link;      /* To the agent of such a relay, until both have started; otherwise -1. */
	struct helpers helpers; /* The relay and its resolver. */
	pid_t pid;
	int socket; /* -1 unless it is running. */
	bool has_started;
	struct questions questions;

	int changes_awaited;
	int opening_port; /* The host port that one of them is for, or 0. */
	/* Why a change has failed, for whoever has cleared its code and waits. */
	struct error failure;
	bool has_grant;	       /* The pending grant waits for those changes. */
	bool has_name_service; /* A grant has brought it. */
	bool has_granted_host;
};

DECLARE_PART(launcher, relay_run);

extern const struct inner_helper network_agent;

/* Hooks. The first takes the published ports, and the last lets the relay deliver what is left. */
int network_prepare(struct launcher *launcher, struct error *err);
int network_hear(struct launcher *launcher, struct message *message, struct error *err);
int network_decline(struct launcher *launcher, int question, struct error *err);
void network_watch(struct launcher *launcher, struct loop *loop);
void network_finish(struct launcher *launcher);

/*
 * Changes, for a plan whose relay is_used or is_on_call. None waits: the relay is started if need
 * be, and makes them in order. They all hold once changes_awaited is 0.
 */

int network_allow(struct relay_run *network, const struct host_rule *rule, struct error *err);
/* Cuts the connections that no other rule allows. */
int network_revoke(struct relay_run *network, const struct host_rule *rule, struct error *err);
/* For one port at a time. */
int network_open_host_port(struct relay_run *network, int port, struct error *err);
int network_close_host_port(struct relay_run *network, int port, struct error *err);
