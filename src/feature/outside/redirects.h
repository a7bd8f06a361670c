/* The ports that are published for a while, so that a browser can deliver the result of a login. */
#pragma once

#include "run/launcher.h"

enum {
	REDIRECT_LIFETIME_MS = 5 * 60 * 1000,
	MOST_REDIRECTS = 32,
};

struct redirects {
	struct launcher *launcher;
	struct redirect {
		int port;
		int64_t ends_at;
	} open[MOST_REDIRECTS];
	size_t count;
};

/* Has the host's PORT lead to the same one inside, or go on doing so, for the whole lifetime. */
int redirects_open(struct redirects *redirects, int port, const char *origin, struct error *err);

/* Closes each when its time is up. */
void redirects_watch(struct redirects *redirects, struct loop *loop);
