/*
 * Builds the mount tree on a second thread. The rest of set-up takes about as long, needs nothing
 * of the tree, and is made of settings that belong to the thread that makes them.
 */
#pragma once

#include <pthread.h>

#include "ns/early.h"

struct mounter {
	const struct spec *spec;
	struct early_spec *early; /* Unless it is NULL, the thread first receives the spec there. */
	int launcher;
	int opener; /* Unless it is -1, the sources of all binds arrive here. */
	int file_server;
	struct mount_imports imports;

	pthread_t thread;
	pid_t id;
	int tmpfs; /* See mount_build_root(). */
	int result;
	struct error err;
};

/* The thread keeps the capabilities that the caller has now. */
int mounter_start(struct mounter *mounter, struct error *err);
int mounter_finish(struct mounter *mounter, struct error *err);
/* After that, returns once the thread is gone from /proc too, and its namespaces with it. */
void mounter_await_exit(const struct mounter *mounter);
