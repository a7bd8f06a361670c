/* Putting a helper process where it belongs, with no more than it needs. */
#pragma once

#include "ns/spec.h"
#include "seccomp/filter.h"

/* Joins the user namespace that owns NAMESPACE, and so has every capability there. */
int confine_join_owner(int namespace, struct error *err);
/* Then takes the command's IDs. It still dies with its parent, whose death would close SOCKET. */
int confine_take_ids(const struct spec_ids *ids, int socket, struct error *err);

/* Does both, and joins the namespaces that init sends on LINK. */
int confine_join_sandbox(int link, const struct spec_ids *ids, struct error *err);

enum {
	FILTER_RELAY = FILTER_ROLES + ROLE_RELAY,
	FILTER_NETWORK_AGENT = FILTER_ROLES + ROLE_NETWORK_AGENT,
	FILTER_RESOLVER = FILTER_ROLES + ROLE_RESOLVER,
	FILTER_GUARD = FILTER_ROLES + ROLE_GUARD,
	FILTER_INSPECTOR = FILTER_ROLES + ROLE_INSPECTOR,
	FILTER_WRITER = FILTER_ROLES + ROLE_WRITER,
	FILTER_KEEPER = FILTER_ROLES + ROLE_KEEPER,
	FILTER_SWEEPER = FILTER_ROLES + ROLE_SWEEPER,
	FILTER_SOUND = FILTER_ROLES + ROLE_SOUND,
	FILTER_WAYLAND = FILTER_ROLES + ROLE_WAYLAND,
	FILTER_DIALER = FILTER_ROLES + ROLE_DIALER,
	FILTER_OUTSIDE_JUDGE = FILTER_ROLES + ROLE_JUDGE,
};

/* Leaves this process the CAPABILITIES, as libcap writes them, and the filter of that variant. */
int confine_helper(const char *capabilities, unsigned int variant, struct error *err);
