/* PID 1 of a sandbox. */
#pragma once

#include "ns/ids.h"
#include "ns/protocol.h"
#include "ns/spec.h"

/* Init makes the network namespace itself, alongside the tree. */
#define INIT_NAMESPACES                                                                            \
	(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWCGROUP)

/* What init takes from the launch rather than from the plan. */
struct init_request {
	struct bytes spec;	   /* Encoded. */
	struct id_pair parent_ids; /* In the user namespace outside. */
	unsigned int flags;	   /* COMMAND_TERMINAL_FDS and COMMAND_LEADS_GROUP */
	struct mount_imports imports;
	int output;	     /* Unless it is -1, it replaces both of the caller's outputs. */
	const int *pipes;    /* Unless NULL, one for each output, which comes before that; or 0. */
	bool replaces_input; /* And the input too. */
	bool is_early;	     /* The spec is only presumed; see ns/early.h. */
};

/* The launcher's descriptor that becomes the command's FD, from 0 to 2. */
static inline int init_request_standard(const struct init_request *request, int fd)
{
	if (fd > 0 && request->pipes && request->pipes[fd - 1] > 0)
		return request->pipes[fd - 1];
	return request->output >= 0 && (fd > 0 || request->replaces_input) ? request->output : fd;
}

/*
 * For the first process of new namespaces. Sets the sandbox up, runs the command, and exits when
 * the sandbox should end. The launcher is at the other end of SOCKET.
 */
_Noreturn void init_main(const struct init_request *request, int socket);
