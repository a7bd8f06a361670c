/* Something that a running sandbox has refused, on its way to the user. */
#pragma once

#include "base/message.h"

enum refusal_kind {
	REFUSAL_FILE,
	REFUSAL_NET,
	REFUSAL_EXEC,
	REFUSAL_SYSCALL,
	REFUSAL_NOTICE, /* No refusal: the subject says what went wrong. */
};

struct refusal {
	enum refusal_kind kind;
	char subject[800];
	char rule[400];
	char remedy[800]; /* The flag that would allow it, or what to do instead. */
};

/* Remembers what it has sent, to send each refusal once. */
struct refusal_channel {
	int socket;
	void *sent;
	size_t count;
};

/* Texts that are too long are cut. After 1,000 refusals, one notice says that no more follow. */
void refusal_send(struct refusal_channel *channel, enum refusal_kind kind, const char *subject,
		  const char *rule, const char *remedy);
/* The refusal in a MESSAGE_REFUSAL, made safe to read whoever sent it. */
struct refusal refusal_from(const struct message *message);
