/*
 * An init that starts while the launcher is still planning. The network namespace takes about as
 * long to make as the plan, and for most sandboxes does not depend on it.
 */
#pragma once

#include <semaphore.h>

#include "ns/init.h"

/* A zeroed one is none. */
struct early_init {
	pid_t pid;
	int socket; /* The launcher's end. */
	int mounts; /* The launcher's mountinfo, opened before init copied the mounts. */
};

/* If it fails, there is none: the init that is started in the usual way will find the cause. */
struct early_init early_start(void);

/*
 * If what it has done so far is what this REQUEST and its decoded SPEC call for, it gets them, is
 * an init like any other, and moves from EARLY to *PID and *SOCKET. Otherwise, or if EARLY is NULL,
 * this returns false.
 */
bool early_hand_over(struct early_init *early, const struct init_request *request,
		     const struct spec *spec, pid_t *pid, int *socket);

/* Ends one that was not handed anything. EARLY may be NULL. */
void early_dismiss(struct early_init *early);

/* Init's side. One thread receives the spec, while another makes the network and then awaits it. */
struct early_spec {
	struct arena arena;
	struct spec spec;
	unsigned int flags; /* As in a request. */
	sem_t has_come;
};

/* If it fails, it ends init. */
void early_receive(struct early_spec *early, int socket);
