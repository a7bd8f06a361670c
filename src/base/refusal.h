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

/* What would allow something. policy/remedy.h makes one of an option, and puts any into words. */
struct remedy {
	char option[32]; /* The name of the option to add, or "" if no single one would do. */
	char text[800];	 /* That option's value; or else advice, which is only ever shown. */
};

struct refusal {
	enum refusal_kind kind;
	char subject[800];
	char rule[400];
	struct remedy remedy;
	/* A probe, a cache or the like, which is worth a line only if the command fails. */
	bool is_minor;
	bool is_rename; /* No option allows one, so each is worth a line of its own. */
	/* It says what the command must not learn, such as that a file exists. */
	bool tells_of_host;
};

/* Remembers what it has sent, to send each refusal once. */
struct refusal_channel {
	int socket;
	int type; /* Of the message that carries one. */
	void *sent;
	size_t count;
};

/* Texts that are too long are cut. */
struct remedy remedy_advising(const char *advice);
struct refusal refusal_with(enum refusal_kind kind, const char *subject, const char *rule,
			    struct remedy remedy);
/* The same for one that no single option would allow. ADVICE may be "". */
struct refusal refusal_of(enum refusal_kind kind, const char *subject, const char *rule,
			  const char *advice);
/* False for one that was seen before. The 1,001st becomes a notice that no more follow. */
bool refusal_is_new(struct refusal_channel *channel, struct refusal *refusal);
/* Sends it if it is new. */
void refusal_send(struct refusal_channel *channel, struct refusal refusal);
/* The refusal in such a message, made safe to read whoever sent it. */
struct refusal refusal_from(const struct message *message);
