/* What the network relay says to its agent, and to the launcher. */
#pragma once

#include "base/message.h"
#include "base/refusal.h"
#include "policy/host_rules.h"

enum agent_message {
	/* From the agent, before the command starts. */
	AGENT_RESOLVER = 1, /* The descriptor of each is a socket of the sandbox's network. */
	AGENT_OBSERVER,	    /* It sees the first packet of each connection that leaves loopback. */
	AGENT_HOST_PORT,
	AGENT_READY, /* No more of those follow. */

	/* From the relay. VALUE is a port; the data is a struct ip_range. */
	AGENT_LISTEN,
	AGENT_DIAL,	 /* For a socket of that address's family. */
	AGENT_ROUTE,	 /* Make the range local. */
	AGENT_HOLD,	 /* Leave connections to the range unanswered. */
	AGENT_ROUTE_ALL, /* Set up the routes that a relay without rules has done without. */
	AGENT_ANSWER,	 /* To each of those five. VALUE is an errno. */
};

enum network_phase {
	PHASE_OPENING = 1 << 0,
	PHASE_RELAYING = 1 << 1,
};

static const struct message_rule messages_from_agent[] = {
	{.type = AGENT_RESOLVER, .phases = PHASE_OPENING, .fd = FD_ALWAYS},
	{.type = AGENT_OBSERVER, .phases = PHASE_OPENING, .fd = FD_ALWAYS},
	{.type = AGENT_HOST_PORT, .phases = PHASE_OPENING, .fd = FD_ALWAYS},
	{.type = AGENT_READY, .phases = PHASE_OPENING},
	{.type = AGENT_ANSWER, .phases = PHASE_RELAYING, .fd = FD_MAYBE},
	{0},
};

static const struct message_rule messages_to_agent[] = {
	{.type = AGENT_LISTEN, .phases = PHASE_RELAYING},
	{.type = AGENT_DIAL, .phases = PHASE_RELAYING},
	{.type = AGENT_ROUTE, .phases = PHASE_RELAYING},
	{.type = AGENT_HOLD, .phases = PHASE_RELAYING},
	{.type = AGENT_ROUTE_ALL, .phases = PHASE_RELAYING},
	{0},
};

/* A relay numbers its questions from 1 up to this. */
enum {
	MOST_QUESTIONS = 1000
};

/* Whether connections to a host without a rule may be made. */
struct question {
	char host[HOST_LONGEST_NAME + 1]; /* An IPv6 address has its brackets. */
	char class[32];			  /* Of an address that is not public. */
	int port;
};

enum answer {
	ANSWER_GRANTED,
	ANSWER_DECLINED,
	ANSWER_EXPIRED,
	ANSWER_ENDED,
};

enum outcome {
	OUTCOME_ALLOWED,
	OUTCOME_REFUSED,
	OUTCOME_FAILED,
	OUTCOME_CLOSED,
};

/* A line of --network-log. A text that is not known is empty. */
struct record {
	enum outcome outcome;
	int64_t connection; /* Its number; 0 if it was never dialled. */
	bool is_inbound;
	int port; /* 0 for a look-up. */
	char host[HOST_LONGEST_NAME + 1];
	char address[INET6_ADDRSTRLEN];
	char reason[800];
	int64_t sent, received; /* By the sandbox, once it is closed. */
};

enum relay_message {
	RELAY_STARTED = 1, /* Its first rules hold. */
	RELAY_REFUSAL,	   /* The data is a struct refusal. */
	RELAY_RECORD,	   /* The data is a struct record. */
	RELAY_QUESTION,	   /* VALUE is its number, and the data is a struct question. */
	RELAY_SETTLED,	   /* The same number; the data is an enum answer. */

	/* From the launcher. */
	RELAY_ALLOW,	       /* The data is a struct host_rule. */
	RELAY_REVOKE,	       /* The same. */
	RELAY_OPEN_HOST_PORT,  /* VALUE is the port. */
	RELAY_CLOSE_HOST_PORT, /* The same. */
	RELAY_PUBLISH,	/* The descriptor listens on the host, and VALUE is the port inside. */
	RELAY_WITHDRAW, /* VALUE is the host's port. */
	RELAY_CHANGED,	/* The answer to each of those. VALUE is an errno. */
	RELAY_DECLINE,	/* VALUE is the number of a question. */
};

static const struct message_rule messages_from_relay[] = {
	{.type = RELAY_STARTED, .phases = PHASE_OPENING},
	{.type = RELAY_REFUSAL, .phases = PHASE_OPENING | PHASE_RELAYING},
	{.type = RELAY_CHANGED, .phases = PHASE_RELAYING},
	{.type = RELAY_RECORD, .phases = PHASE_RELAYING},
	{.type = RELAY_QUESTION, .phases = PHASE_RELAYING},
	{.type = RELAY_SETTLED, .phases = PHASE_RELAYING},
	{0},
};

static const struct message_rule messages_to_relay[] = {
	{.type = RELAY_ALLOW, .phases = PHASE_RELAYING},
	{.type = RELAY_REVOKE, .phases = PHASE_RELAYING},
	{.type = RELAY_OPEN_HOST_PORT, .phases = PHASE_RELAYING},
	{.type = RELAY_CLOSE_HOST_PORT, .phases = PHASE_RELAYING},
	{.type = RELAY_PUBLISH, .phases = PHASE_RELAYING, .fd = FD_ALWAYS},
	{.type = RELAY_WITHDRAW, .phases = PHASE_RELAYING},
	{.type = RELAY_DECLINE, .phases = PHASE_RELAYING},
	{0},
};
