/*
 * The helpers that work in a sandbox's namespaces. Only the owner of those can join them, so each
 * is a child of init's parent: the launcher, or the shim. Each reads its order from its socket.
 */
#pragma once

#include "helper/helper.h"
#include "mount/mount.h"
#include "run/spawn.h"

/* Each is sent once, in this order. */
enum helper_message {
	HELPER_ORDER = 1, /* The descriptor holds it. */
	HELPER_DESCRIPTOR,
	HELPER_DONE, /* From one that exits. */
};

struct helper_order {
	const struct inner_helper *helper;
	struct spec spec;
	struct id_pair host_ids;
	void *own; /* What only that helper needs. */

	/* These two are the helper's. */
	int fd;	     /* The one that it was started with. */
	void *state; /* What its first step leaves for the second. */
};

struct inner_helper {
	enum role_id role;
	bool needs_mounts;
	bool is_linked; /* Its descriptor leads to init, which hears of its failure too. */
	size_t own_size;
	codec_layout *code_own; /* NULL if it has nothing of its own. */
	/* As in a struct helper_job. */
	int (*enter)(struct helper_order *order, int socket, struct error *err);
	int (*serve)(struct helper_order *order, int socket, struct error *err);
};

struct helper_order helper_order_for(const struct inner_helper *helper, const struct plan *plan,
				     const void *own);

/* FD is the helper's socket to init, or else the sandbox's mount namespace. */
int inner_helper_start(struct sandbox *sandbox, const struct helper_order *order, int fd,
		       int *socket, struct error *err);

/* Starts one that exits, and waits for its result. Not for the launcher itself. */
int inner_helper_call(struct sandbox *sandbox, const struct helper_order *order, struct error *err);

/* Starts the helper of that ROLE, whose order waits on SOCKET. For the shim. */
int inner_helper_fork(struct helpers *helpers, int role, int socket, struct error *err);
