/* Creates a sandbox's namespaces and its init. */
#pragma once

#include "plan/plan.h"

/* What init takes from the launch rather than from the plan. */
struct spawn_request {
	const struct plan *plan;
	unsigned int terminal_fds; /* Bit N: descriptor N is replaced by the private terminal. */
	bool leads_group;	   /* The command leads its process group, as the launcher does. */
	int import;		   /* The mount for the plan's MOUNT_IMPORT, or -1. */
	int output; /* Unless it is -1, it replaces the caller's input and both outputs. */
};

struct sandbox {
	pid_t init;
	int socket;
};

/*
 * On success init is setting up, and reports on the socket (base/message.h). It dies when the
 * caller does. Whether or not this succeeds, ns_destroy() must follow.
 */
int ns_spawn(const struct spawn_request *request, struct sandbox *sandbox, struct error *err);

/* The same, with init at this end of a SOCKET whose other end the launcher has already. */
int ns_spawn_on(const struct spawn_request *request, int socket, pid_t *init, struct error *err);

/* Kills what is left of the sandbox, waits until it is gone, and returns init's wait status. */
int ns_destroy(struct sandbox *sandbox);
