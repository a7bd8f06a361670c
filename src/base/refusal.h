/* Something that a running sandbox has refused, on its way to the user. */
#pragma once

#include <stdbool.h>

#include "base/message.h"

enum refusal_kind {
	REFUSAL_FILE,
	REFUSAL_NET,
	REFUSAL_EXEC,
	REFUSAL_SYSCALL,
	REFUSAL_DBUS,
	REFUSAL_NOTICE, /* No refusal: the subject says what went wrong. */
};

/* The names of the kinds, for --monitor and --status-fd. */
#define REFUSAL_KINDS "file,net,exec,syscall,dbus"

/* What a command wanted of a path. */
enum path_intent {
	INTENT_LOOK,
	INTENT_READ,
	INTENT_RUN,
	INTENT_CHANGE,
	INTENT_REMOVE, /* It takes the directory. */
	INTENT_WRITE,  /* Change it, or make it. */
	INTENT_MAKE,
	INTENT_MOVE_DIRECTORY, /* One that an overlay may have from its lower layer. */
	INTENT_CONNECT,	       /* To a socket that is there, which Landlock may refuse. */
};

struct refusal {
	enum refusal_kind kind;
	char subject[800];
	char rule[400];
	char remedy[800]; /* The flag that would allow it, or what to do instead. */
	/* A probe, a cache or the like, which is worth a line only if the command fails. */
	bool is_minor;
};

/* Remembers what it has sent, to send each refusal once. */
struct refusal_channel {
	int socket;
	int type; /* Of the message that carries one. */
	void *sent;
	size_t count;
};

/* Texts that are too long are cut. */
struct refusal refusal_of(enum refusal_kind kind, const char *subject, const char *rule,
			  const char *remedy);
/* False for one that was seen before. The 1,001st becomes a notice that no more follow. */
bool refusal_is_new(struct refusal_channel *channel, struct refusal *refusal);
/* Sends it if it is new. */
void refusal_send(struct refusal_channel *channel, enum refusal_kind kind, const char *subject,
		  const char *rule, const char *remedy);
/* The refusal in such a message, made safe to read whoever sent it. */
struct refusal refusal_from(const struct message *message);
