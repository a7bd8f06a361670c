/* What the relay is to do. */
#pragma once

#include "policy/host_rules.h"
#include "policy/option.h"

struct published_port {
	int outside, inside;
	const char *origin;
};

/* The caller's HTTP proxy. */
struct tunnel {
	const char *host; /* NULL if there is none. */
	int port;
	const char *credentials; /* USER:PASSWORD, or NULL. */
	host_rule_list bypassed;
	const char *variable;
};

/* A pair of sockets, on which connections are handed over. The launcher fills it in. */
struct gateway_channel {
	int own_end, gateways_end;
};

enum {
	GATEWAY_TLS,	  /* For the clients that speak TLS, */
	GATEWAY_PLAIN,	  /* for the others, */
	GATEWAY_OUTGOING, /* and for the gateway's own connections to the server. */
	GATEWAY_CHANNEL_COUNT,
};

enum {
	GATEWAY_PARCEL_SIZE =
		2 /* HAProxy wants so many bytes, of any value, with each descriptor. */
};

/* A server whose requests pass the HTTP gateway. */
struct gateway_host {
	const char *name;
	int port;
	LIST(size_t) secrets; /* Their places in the facts. */
	LIST(const struct setting *)
	rules; /* Of --allow-http. Without any, every request passes. */
	struct gateway_channel channels[GATEWAY_CHANNEL_COUNT]; /* Shared with the relay. */
};

/* It takes the secret's name, the host and some advice. */
#define GATEWAY_STRAY_FORMAT "the stand-in for %s went to %s unreplaced; %s"

#define GATEWAY_ONLY "fortify replaces it only "

/* What the command has in the place of a secret. */
struct stand_in {
	const char *name;
	const char *text;
};

struct relay_plan {
	bool is_used;
	/* The launcher can start it later, if it is not used from the start. Any planner may ask.
	 */
	bool is_on_call;
	bool takes_grants;
	bool only_observes; /* There are no rules: it reports each name, and the look-up fails. */
	bool waits; /* The command must not dial an address before the relay has its routes. */
	/* Without namespaces, it is an HTTP proxy at this place. Otherwise the port is 0. */
	struct ip front;
	int front_port;
	host_rule_list rules;
	port_list host_ports;
	LIST(struct published_port) published;
	struct tunnel tunnel, plain_tunnel; /* The second is for port 80. */
	struct ip_range range;	  /* For the addresses of names. Its first is the sandbox's own. */
	const char *range_origin; /* NULL for the default. */
	int64_t ask_ms; /* How long a connection without a rule waits for a grant; or 0. */
	const char *ask_origin;
	host_rule_list quiet; /* The names that are never asked about. */
	const char *log;      /* The host's file, or NULL. */
	const char *log_origin;
	bool records; /* For fortify learn. */
	LIST(struct gateway_host) gateway_hosts;
	LIST(struct stand_in) stand_ins;
};
