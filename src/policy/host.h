/* The rules of --allow-host and --deny-host. */
#pragma once

#include "base/arena.h"
#include "base/ip.h"

enum {
	HOST_LONGEST_NAME = 253
};

enum host_kind {
	HOST_ANY,
	HOST_NAME,
	HOST_SUBDOMAINS,
	HOST_RANGE,
};

/* Holds no pointers, so that it can be sent to a running relay. */
struct host_rule {
	enum host_kind kind;
	bool denies;
	int port; /* 0 if none is given. */
	struct ip_range range;
	char name[HOST_LONGEST_NAME + 1]; /* In lower case, without a dot at either end. */
	char origin[320];
};

int host_rule_parse(const char *text, struct host_rule *rule, struct error *err);
/* A number from 1 to 65535, or a service's name. */
int host_parse_port(const char *text, int *port, struct error *err);
/* Puts TEXT into NAME as a rule would hold it. False if it is no host name. */
bool host_normalize(const char *text, char name[HOST_LONGEST_NAME + 1]);
