/* The process that resolves names on the host for the relay, which can open no file. */
#pragma once

#include "base/ip.h"
#include "policy/host_rules.h"

enum {
	MOST_ANSWERS = 16
};

/* The relay sends these in turn, for each name. */
enum resolver_message {
	RESOLVER_NAME = 1, /* The data is a normalized name. */
	RESOLVER_PIPE,	   /* The descriptor takes one struct resolution. */
};

enum resolver_outcome {
	RESOLVER_FAILED,
	RESOLVER_NO_ANSWER,
	RESOLVER_REFUSED,
	RESOLVER_SERVER_FAILURE,
	RESOLVER_NO_NAME,
	RESOLVER_FOUND, /* Perhaps only an alias, without an address. */
	RESOLVER_OUTCOMES
};

struct resolution {
	enum resolver_outcome outcome;
	unsigned int count;
	struct ip addresses[MOST_ANSWERS];
	char full_name[HOST_LONGEST_NAME + 1]; /* Empty unless a search domain was added. */
};

/* A helper's step, which fails when the relay hangs up. */
int resolver_serve(void *unused, int relay, struct error *err);

/* search.c. What /etc/hosts says. */
struct resolution search_hosts(const char *name);
/*
 * For two processes of their own, joined by PARTNER, since the C library's resolver waits
 * for one answer at a time. Each reads the host's settings, and then gives up opening files.
 */
struct resolution search_servers(const char *name, int partner);
void search_serve_ipv6(int partner);
