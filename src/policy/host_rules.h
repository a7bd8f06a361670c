/* What the network rules say of a destination. */
#pragma once

#include "policy/host.h"

/* Inside, allowed names have addresses in this range, unless --relay-range names another. */
#define HOSTS_RANGE "198.18.0.0/15"
#define HOSTS_RESOLVER "127.0.0.53"

typedef LIST(struct host_rule) host_rule_list;
typedef LIST(int) port_list;

struct destination {
	const char *name; /* Normalized; NULL for an address. */
	struct ip ip;
	/* Why only a rule on the address itself can allow it, such as "private"; or NULL. */
	const char *class;
};

struct ruling {
	bool allows;
	const struct host_rule *denial; /* NULL if there merely is no allowance. */
};

bool ports_have(const port_list *ports, int number);
void ports_remove(port_list *ports, int number);

/* Whether two rules say the same, however they were spelled. */
bool hosts_are_same(const struct host_rule *left, const struct host_rule *right);
/* Whether RULE is about DESTINATION, at whatever port. */
bool hosts_match(const struct host_rule *rule, const struct destination *destination);
struct ruling hosts_judge(const host_rule_list *rules, const struct destination *destination,
			  int port);
/* The same for an address that an allowed name resolves to. */
struct ruling hosts_judge_resolved(const host_rule_list *rules, const struct destination *address,
				   int port);
/*
 * The same for the FULL name that a search domain has made of an allowed NAME. A rule that spells
 * NAME out means what NAME means on the host; a pattern does not reach beyond what it matches.
 */
struct ruling hosts_judge_completed(const host_rule_list *rules, const char *name, const char *full,
				    int port);
/* Every port that is allowed. If there is none, *DENIAL is a rule that says so, or NULL. */
port_list hosts_open_ports(struct arena *arena, const host_rule_list *rules,
			   const struct destination *destination, const struct host_rule **denial);

/* Whether an allowing rule that names no port holds for PORT. */
static inline bool hosts_is_web_port(int port)
{
	return port == 80 || port == 443;
}

/* HOST:PORT as a rule would have it, which is without a web port. */
const char *hosts_spell(struct arena *arena, const char *host, int port);
/* Its name or its address, and the PORT unless that is 0. */
const char *hosts_describe(struct arena *arena, const struct destination *destination, int port);
/* As --allow-host would take it. */
const char *hosts_describe_rule(struct arena *arena, const struct host_rule *rule);
