/*
 * The helpers that work in a sandbox's namespaces. Only the owner of those can join them, so each
 * is a child of init's parent: the launcher, or the shim. Each reads its order from its socket.
 */
#pragma once

#include "mount/mount.h"
#include "run/spawn.h"

enum helper_kind {
	HELPER_GUARD,	      /* Its socket then carries proxy/guard/guard.h's messages. */
	HELPER_NETWORK_AGENT, /* Its socket is for the relay. */
	HELPER_COVERS,	      /* Its socket then carries run/covers/keeper.h's messages. */
	HELPER_SHARE,	      /* Carries the mount ops of a grant out, and exits. */
};

struct helper_order {
	enum helper_kind kind;
	struct spec spec;
	struct id_pair host_ids;
	struct plan_guard guard;
	struct plan_relay relay; /* Only what its agent needs. */
};

struct helper_order helper_order_for(enum helper_kind kind, const struct plan *plan);

/* FD is the helper's socket to init, or else the sandbox's mount namespace. */
int helper_start(struct sandbox *sandbox, const struct helper_order *order, int fd, int *socket,
		 struct error *err);

/* Starts one that exits, and waits for its result. Not for the launcher itself. */
int helper_call(struct sandbox *sandbox, const struct helper_order *order, struct error *err);

/* Starts the helper whose order waits on SOCKET. For the shim. */
int helper_fork(struct helpers *helpers, int socket, struct error *err);
