/*
 * Builds the mount tree on a second thread. The rest of set-up takes about as long, needs nothing
 * of the tree, and is made of settings that belong to the thread that makes them.
 */
#pragma once

#include <pthread.h>

#include "mount/mount.h"

struct mounter {
	const struct plan *plan;
	struct mount_links links;
	pthread_t thread;
	int result;
	struct error err;
};

/* The thread keeps the capabilities that the caller has now. */
int mounter_start(struct mounter *mounter, struct error *err);
int mounter_finish(struct mounter *mounter, struct error *err);
