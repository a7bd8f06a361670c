/*
 * The helpers that work in a sandbox's namespaces. Only the owner of those can join them, so each
 * is a child of init's parent: the launcher, or the shim. Each reads its order from its socket.
 */
#pragma once

#include "mount/mount.h"
#include "run/spawn.h"

struct helper_order {
	const struct inner_helper *helper;
	struct spec spec;
	struct id_pair host_ids;
	void *own; /* What only that helper needs. */
};

struct inner_helper {
	const char *name; /* Of its process. */
	bool needs_mounts;
	size_t own_size;
	codec_layout *code_own; /* NULL if it has nothing of its own. */
	/* SOCKET leads to whoever has started it. */
	int (*serve)(const struct helper_order *order, int fd, int socket, struct error *err);
};

/* Carries the mount ops of a grant out, and exits. */
extern const struct inner_helper share_mounter;
/* Its socket carries run/covers/keeper.h's messages. */
extern const struct inner_helper cover_keeper;

struct helper_order helper_order_for(const struct inner_helper *helper, const struct plan *plan,
				     const void *own);

/* FD is the helper's socket to init, or else the sandbox's mount namespace. */
#define helper_start inner_helper_start
int helper_start(struct sandbox *sandbox, const struct helper_order *order, int fd, int *socket,
		 struct error *err);

/* Starts one that exits, and waits for its result. Not for the launcher itself. */
int helper_call(struct sandbox *sandbox, const struct helper_order *order, struct error *err);

/* Starts the helper whose order waits on SOCKET. For the shim. */
int helper_fork(struct helpers *helpers, int socket, struct error *err);
