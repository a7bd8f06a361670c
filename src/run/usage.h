/* What a command has used, and has been refused, in the run of fortify learn. */
#pragma once

#include "base/arena.h"
#include "base/refusal.h"

enum {
	USAGE_MOST_RECORDS = 1000000,
	/* Sets of a path_use's bits. */
	USAGE_READING = 1U << INTENT_READ | 1U << INTENT_RUN,
	USAGE_WRITING = ~(USAGE_READING | 1U << INTENT_LOOK) & 0xff,
};

struct path_use {
	const char *path;    /* As the command spelt it, but absolute. */
	unsigned int done;   /* Bit N: it did this with intent N. */
	unsigned int denied; /* The same for what it tried in vain. */
	bool is_socket;
	bool is_gone; /* It has removed it last. */
};

struct usage {
	struct arena arena;
	void *index;
	LIST(struct path_use *) paths;
	text_list hosts;       /* HOST:PORT */
	text_list bus_callees; /* Names, well-known or unique. */
	LIST(struct refusal) refusals;
	size_t count;
	bool has_recorded; /* From a microphone. */
};

/* VALUE is that of a GUARD_PATH. */
void usage_add_path(struct usage *usage, const char *path, int value);
/* For these two, USAGE may be NULL. */
void usage_add_host(struct usage *usage, const char *host, int port);
void usage_add_bus_call(struct usage *usage, const char *callee);
void usage_free(struct usage *usage);
