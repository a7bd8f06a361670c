/* The URLs that --open-url may hand to the caller's browser. */
#pragma once

#include "policy/host_rules.h"

enum {
	URL_LONGEST = 16 << 10
};

struct url {
	char host[HOST_LONGEST_NAME + 1]; /* Normalized. */
	int port;
	int redirect_port; /* The unprivileged port of loopback in its redirect_uri, or 0. */
};

/* Returns NULL, or what is wrong with TEXT. */
const char *url_parse(struct arena *arena, const char *text, struct url *url);
