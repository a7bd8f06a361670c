/*
 * Messages between two of fortify's processes, over a SOCK_SEQPACKET socket. Each pair of processes
 * has its own types, and a table of which of them are legal in which phase.
 */
#pragma once

#include <stdalign.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* Every protocol has this type, which carries an error record. */
enum {
	MESSAGE_FAILED = -1
};

/* For a protocol that has just one phase. */
enum {
	PHASE_ONLY = 1
};

/* A table of these ends with a zeroed one. */
struct message_rule {
	int type;
	unsigned int phases; /* One bit for each in which it is legal. */
	enum {
		FD_NEVER,
		FD_ALWAYS,
		FD_MAYBE,
	} fd;
};

struct message {
	int type;
	int value;
	int fd; /* -1 if none came with it; otherwise the receiver's to close. */
	/* What came with it, and then zeros. */
	alignas(max_align_t) char data[sizeof(struct error)];
};

#define AUTO_MESSAGE __attribute__((cleanup(message_close)))

void message_close(struct message *message);

/* Senders return 0, or -1 with errno set. None raises SIGPIPE. */
int message_send(int socket, int type, int value);
/* The same, but it does not hang up when the message is lost. */
int message_offer(int socket, int type, int value);
/* The same through write(), for a process under a filter that is not ours. It may raise SIGPIPE. */
int message_write(int socket, int type, int value);
int message_send_fd(int socket, int type, int value, int fd);
/* The same, and closes FD. One that is -1 fails with the errno of whatever should have made it. */
int message_give_fd(int socket, int type, int value, int fd);
int message_send_data(int socket, int type, int value, const void *data, size_t size);
int message_send_failure(int socket, const struct error *failure);

/* Whether message_receive() would return at once. */
bool message_is_waiting(int socket);

/*
 * Waits for a message. MESSAGE_FAILED fails with the sender's error, end of file with EPIPE, and
 * what RULES do not allow in this PHASE with EPROTO.
 */
int message_receive(int socket, const struct message_rule *rules, unsigned int phase,
		    struct message *message, struct error *err);

/* The same where only one TYPE is legal. FD is NULL unless a descriptor must come with it. */
int message_expect(int socket, int type, int *fd, struct error *err);
int message_expect_value(int socket, int type, int *value, struct error *err);
