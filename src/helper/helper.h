/*
 * Starting a helper: a child that stays fortify, in one of the roles of seccomp/roles.h. It dies
 * with its parent, has a session of its own and all signals blocked, and is not dumpable. It has
 * only those descriptors, variables, capabilities and system calls that its job and role name.
 * Text that getenv() has returned is wiped with the variable, so copy what a helper needs of that.
 */
#pragma once

#include "base/process.h"
#include "seccomp/roles.h"

/* SOCKET leads to whoever has started the helper, or is -1. */
typedef int helper_step(void *argument, int socket, struct error *err);

struct helper_job {
	enum role_id role;
	/*
	 * NULL, or what takes the rights that it is about to lose, such as joining namespaces. This
	 * must read nothing that the command controls.
	 */
	helper_step *enter;
	/* Runs only once it is confined. The result is its exit status. */
	helper_step *serve;
	void *argument;
	const int *kept; /* Its descriptors, beside its socket. */
	size_t kept_count;
	struct helpers *group; /* NULL if the caller reaps it. */
	const int *also_told;  /* NULL, or a second socket that hears of its failure. */
};

/*
 * Returns its PID, and sets *SOCKET to one that leads to it, unless that is NULL. If a step or its
 * confinement fails, it sends the error there and exits with STATUS_SETUP.
 */
pid_t helper_start(const struct helper_job *job, int *socket, struct error *err);
/* The same, where the helper's end of its SOCKET exists already. */
pid_t helper_start_on(const struct helper_job *job, int socket, struct error *err);

/* Gives up all but those CAPABILITIES, as a role counts them. */
int helper_keep_capabilities(uint64_t capabilities, struct error *err);
