/* What the files of the broker share. Its working directory is /proc. */
#pragma once

#include "base/ip.h"
#include "proxy/broker/broker.h"
#include "proxy/guard/state.h"

/* One of the command's that neither listens nor is connected yet. */
struct fresh_socket {
	int fd;
	ino_t inode;
	uint32_t owner; /* The thread that has asked for it, and its number there. */
	int number;
	/* While a connect() waits for it: */
	bool is_awaited;
	uint64_t call;
	union ip_endpoint peer;
};

struct broker {
	const struct broker_order *order;
	struct guard guard; /* For the monitor. */
	int listener;
	LIST(struct fresh_socket) sockets;
	int shared_memory;
	int diag;	     /* A socket of NETLINK_SOCK_DIAG. */
	LIST(int) terminals; /* By number: a path to the slave of each that it has made, or -1. */
};

struct answer {
	enum {
		ANSWER_PASS, /* The kernel makes the call. */
		ANSWER_RESULT,
		ANSWER_DESCRIPTOR,
		ANSWER_NONE, /* It has been given, or comes later. */
	} kind;
	int value; /* 0 or a negative errno; or a descriptor. */
	bool closes_on_exec;
};

/* For the RESULT of a system call, with its errno. */
struct answer answer_result(int result);
struct answer answer_descriptor(int result, bool closes_on_exec);

/* Returns the caller's number for the descriptor, if it has got one; otherwise -1. */
int broker_give(const struct broker *broker, uint64_t call, struct answer answer);

/* sockets.c, for socket(), bind(), listen() and connect(). */
struct answer broker_socket(struct broker *broker, const struct seccomp_notif *call);
/* Answers each connect() that has come to an end, until there is something to read on FD. */
void broker_await(struct broker *broker, int fd);
/* destinations.c: 0, or the negative errno for a connection to PEER, which it reports. */
int broker_check_peer(struct broker *broker, const union ip_endpoint *peer);
/* files.c, for any other call. */
struct answer broker_file(struct broker *broker, const struct seccomp_notif *call);
