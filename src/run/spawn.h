/* A sandbox, as the process that makes it holds it. */
#pragma once

#include <poll.h>

#include "base/process.h"
#include "ns/early.h"
#include "plan/plan.h"

struct spawn_request {
	const struct plan *plan;
	struct init_request init; /* Without the spec and the IDs, which are filled in. */
	int cgroup; /* If it is above 0, init starts there where the host allows that. */
	struct early_init *early; /* Unless NULL, it is taken over or dismissed. */
};

/* The fortify that runs as another UID, and is init's parent then. A zeroed one is none. */
struct shim {
	pid_t switcher;
	pid_t pid;
	int control; /* Once PID is known. */
};

struct sandbox {
	pid_t init;
	int socket;
	int mount_namespace;
	int tmpfs;		/* Held only so that its files are not freed while someone waits. */
	struct pollfd hang_up;	/* In a turn of the loop: whether init has closed its socket. */
	struct helpers helpers; /* Those in its namespaces, unless they are the shim's. */
	struct shim shim;
};

#define SANDBOX_NONE                                                                               \
	((struct sandbox){.init = -1, .socket = -1, .mount_namespace = -1, .tmpfs = -1})

/*
 * On success init is setting up, and reports on the socket (ns/protocol.h). It dies when the caller
 * does. Whether or not this succeeds, spawn_destroy() must follow.
 */
int spawn_sandbox(const struct spawn_request *request, struct sandbox *sandbox, struct error *err);

/* For a shim: init gets this end of a SOCKET whose other end the launcher has already. */
int spawn_init(struct init_request request, int cgroup, int socket, pid_t *init, struct error *err);

/*
 * Kills what is left of the sandbox, and returns init's wait status. It waits until all is gone, or
 * for PATIENCE_MS: a process that a file system holds cannot die, though it never runs again.
 */
int spawn_destroy(struct sandbox *sandbox, int patience_ms);

enum {
	SPAWN_PATIENCE_MS = 10000
};

/* For a shim or a guest: sends, as TYPE, those of descriptors 0 to 2 that the command is to have.
 */
int spawn_send_standard_fds(const struct init_request *request, int socket, int type);
