/* What the files of the network relay share. */
#pragma once

#include <event2/event.h>
#include <event2/event_struct.h>
#include <event2/util.h>

#include "base/refusal.h"
#include "proxy/network/protocol.h"
#include "proxy/network/relay.h"
#include "proxy/network/resolver.h"
#include "proxy/network/sniffer.h"

enum {
	MOST_CONNECTIONS = 4096,
	MOST_NAMES = 4096,
	MOST_ADDRESSES = 4096,
	MOST_PIPES = 32,
	LONGEST_HEAD = 32768,
};

/* What a name resolves to on the host. */
struct lookup {
	struct destination answers[MOST_ANSWERS];
	size_t count;
	const char *failure;		       /* Why, if there is none. */
	char full_name[HOST_LONGEST_NAME + 1]; /* Empty unless a search domain was added. */
	int64_t expires;
	bool is_pending;
	struct connection *waiting;
	struct target *next_queued;
};

/* A name or an address that connections go to. */
struct target {
	struct net *net;
	struct destination destination;
	struct ip inside;
	port_list ports; /* Those that are being listened on. */
	struct lookup lookup;
	const struct tunnel *tunnel; /* If it is a proxy. */
	bool is_forwarded;	     /* The proxy has refused CONNECT to its port 80. */
	bool is_held; /* A name whose first packet goes unanswered, as an address's does. */
	port_list declined;
	LIST(struct listener *)
	fronts; /* They have no sockets: front.c hands them their clients. */
};

struct listener {
	struct event event;
	struct net *net;
	struct target *target; /* NULL for loopback. */
	int port;
	bool leads_inside;
	int outside; /* The host's port, if it does. */
	bool is_closed;
	bool is_gateways; /* Its connections come from the HTTP gateway. */
	bool is_front;	  /* Its clients take it for an HTTP proxy. */
	bool is_plain;	  /* They are such, and have sent a request with a whole URL. */
};

struct pipe_ends {
	int reading, writing;
};

/* That of an HTTP message, while it is being read. */
struct head {
	char *bytes;
	size_t size;
};

/* One direction of a connection. */
struct flow {
	struct connection *connection;
	int from, to;
	struct event event;
	struct pipe_ends pipe; /* Only while it holds something. */
	size_t held;
	uint64_t cleared; /* How many more bytes may pass before some are looked at. */
	bool is_over;
};

struct connection {
	struct net *net;
	const struct listener *listener;
	int client, server;
	struct connection *older, *newer; /* Among all. */
	struct lookup *awaited;
	struct connection *next_waiting;
	struct destination address; /* What its target has resolved to, if has_address. */
	bool has_address;
	char full_name[HOST_LONGEST_NAME + 1]; /* As in its lookup. */

	/* Until it is connected: */
	struct event event;
	struct destination candidates[MOST_ANSWERS];
	size_t candidate_count, tried;
	int port;
	struct target *proxy; /* The one that it goes through, or NULL. */
	bool is_forwarded;    /* That gets a plain request, and no CONNECT. */
	char reply[64];	      /* The start of the proxy's. */
	size_t reply_size, line_size;

	int64_t number; /* In the log; 0 until it has a line there. */
	bool was_made;

	struct flow flows[2]; /* From the client first. */
	struct sniffer sniffer;
	struct head head;
};

struct net {
	struct arena arena;
	const struct relay_plan *plan;
	struct event_base *base;
	int resolver;
	size_t lookup_count; /* Those that it is working on. */
	struct target *first_queued, *last_queued;
	struct refusal_channel refusals; /* To the launcher. */
	int agent;
	bool only_observes; /* Until the first rule. */
	host_rule_list rules;
	host_rule_list held; /* Every allowance so far: its routes outlast it. */
	LIST(struct target *) targets;
	void *target_index;
	size_t name_count;
	struct target proxies[2]; /* The second is for port 80. */
	LIST(struct listener *) listeners;
	LIST(struct gateway_link *) gateway_links;
	LIST(struct open_question *) questions;
	int questions_asked;
	size_t waiting_count; /* The connections that wait for their answers. */
	int observers[2];
	size_t observer_count;
	struct connection *newest;
	size_t connection_count, most_connections;
	struct pipe_ends spare_pipes[MOST_PIPES];
	size_t spare_pipe_count, pipe_count;
	int64_t connections_logged;
	bool is_full; /* No more addresses are taken. */
	bool is_ending;
	bool has_moved; /* Bytes have gone out since this was last cleared. */
};

/* relay.c */
void net_notice(struct net *net, const char *format, ...) PRINTF_LIKE(2);
/* Returns the socket, if the request is for one; 0; or a negative errno. */
int net_ask_agent(struct net *net, enum agent_message type, struct ip_range range, int port);
/* Takes FD over. */
void net_listen(struct net *net, int fd, struct listener listener);
/* The same for a listener on the host, which leads to the port INSIDE. */
void net_publish(struct net *net, int fd, int inside);

/* Takes an accepted CLIENT over. */
void net_admit(const struct listener *listener, int client);

/* ask.c. The first says whether a connection there, at some port if that is -1, would wait. */
bool ask_applies(const struct net *net, const struct destination *destination, int port);
/* Takes CLIENT over, unless the rules allow it. */
bool ask_takes(const struct listener *listener, int client);
/* Lets through those that the rules allow by now. */
void ask_review(struct net *net);
void ask_decline(struct net *net, int number);
void ask_end(struct net *net);

/* changes.c: carries out a message of the launcher's. Returns 0 or a negative errno. */
int changes_make(struct net *net, const struct message *order);

/* front.c: takes an accepted CLIENT over. */
void front_take(struct net *net, int client);

/* targets.c. The first gives NULL, and says so, if there are too many. */
struct target *targets_take(struct net *net, struct destination destination);
void targets_answer_names(struct net *net, int socket);
/* Reads one packet from an observer, and returns whether there was one. */
bool targets_observe(struct net *net, int observer);
/* Puts the newest rule into force. */
void targets_apply(struct net *net, const struct host_rule *rule);
/* Has the first packet for any address wait for its listeners. */
void targets_hold_all(struct net *net);
/* Reports DESTINATION at PORT, which may be 0. VIA is the name that resolved to it, or NULL. */
void targets_refuse(struct net *net, const struct destination *destination, int port,
		    const struct host_rule *denial, const char *via);

/* dial.c */
void dial_start(const struct listener *listener, int client);
/* Resets CLIENT, and says that there are too many connections. */
void dial_refuse_excess(const struct listener *listener, int client);
/* Whether the rules and ports, as they are now, would let it be made. */
bool dial_is_allowed(const struct connection *connection);
/* Resets both sides, unless it IS_CLEAN. */
void dial_end(struct connection *connection, bool is_clean);
/* Says why it cannot be made. */
void dial_say(struct connection *connection, const char *cause);
/* Connects anew, as far as it had come. */
void dial_again(struct connection *connection);
/* Ends it, and says why. */
void dial_fail(struct connection *connection, const char *cause);
const char *dial_describe(struct arena *arena, const struct connection *connection);

/* records.c: these do nothing without --network-log. HOST or ADDRESS may be NULL. */
void records_refusal(struct net *net, const char *host, const struct ip *address, int port,
		     const char *reason);
void records_add(struct connection *connection, enum outcome outcome, const char *reason);
/* Before its sockets are closed. */
void records_end(struct connection *connection);

/* gateway.c. The first gives NULL unless requests to that server are opened. */
const struct gateway_host *gateway_host_of(const struct net *net, const char *name, int port);
/* Takes CLIENT over if that is so. */
bool gateway_takes(const struct listener *listener, int client);
/* Says so if BYTES, which go out past the gateway and in the clear, hold a stand-in. */
void gateway_note_strays(const struct connection *connection, const void *bytes, size_t size);

/* lookup.c. It calls dial_resolved() when TARGET's lookup is current, which may be at once. */
void lookup_await(struct target *target, struct connection *connection);
void lookup_forget(struct connection *connection);
void dial_resolved(struct connection *connection, const struct target *target);

/* tunnel.c: asks the proxy for the connection, and then goes on to pump_start(). */
void tunnel_start(struct connection *connection);
/* The header with the proxy's password, or "". */
const char *tunnel_credentials(struct arena *arena, const struct connection *connection);

/* forward.c: passes the client's request on, and then goes on to pump_start(). */
void forward_start(struct connection *connection);
/* For a connection that has reached its server: that, or only pump_start(). */
void forward_or_pump(struct connection *connection);
/* Returns 0 once the head of the answer has passed, or a negative errno such as -EAGAIN. */
int forward_answer(struct connection *connection);
void forward_free(struct head *head);

/* names.c */
bool names_are_checked(const struct connection *connection);
/* As sniffer_feed(), and says what it refuses. */
uint64_t names_clear(struct connection *connection, const void *bytes, size_t size);

/* pump.c */
void pump_start(struct connection *connection);
void pump_stop(struct connection *connection);
