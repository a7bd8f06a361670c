/* What init says to the guard, the network agent and the file server, each on a socket of its own.
 */
#pragma once

#include "base/message.h"

enum link_message {
	/* From init, in this order. */
	LINK_PROC = 1,	/* To the guard: the descriptor is a detached copy of the host's /proc. */
	LINK_NAMESPACE, /* The descriptor is one to join. */
	LINK_JOIN,	/* No more follow. */
	LINK_READY,	/* The answer. The guard's VALUE is its enum watch_way. */
	/* To the file server, for each bind that it serves. LINK_READY answers the two. */
	LINK_SOURCE,   /* The descriptor is the detached source, and VALUE the op's number. */
	LINK_DEVICE,   /* The descriptor is the /dev/fuse of the mount that stands for it. */
	LINK_LISTENER, /* To a guard that does not trace: the descriptor is the seccomp listener. */

	/*
	 * The guard cannot read the memory of init or of its forks, so the process that is about to
	 * run a command says which. The descriptor is a new socket, which it holds until the exec.
	 */
	LINK_START,
	LINK_COMMAND, /* On that socket: the descriptor holds the words. VALUE is 1 from a guest. */
	LINK_KILL,    /* From the guard, on either socket: a rule ends the sandbox. */

	/* To the broker, after LINK_LISTENER. */
	LINK_MEMORY, /* The descriptor reads the memory of the next caller. */
	LINK_CALL,   /* The data is a struct seccomp_notif. */
};

enum link_phase {
	PHASE_JOINING = 1 << 0,
	PHASE_SERVING = 1 << 1,
	PHASE_STARTING = 1 << 2, /* On the socket of a LINK_START. */
	PHASE_BROKERING = 1 << 3,
};

static const struct message_rule messages_to_helper[] = {
	{.type = LINK_NAMESPACE, .phases = PHASE_JOINING, .fd = FD_ALWAYS},
	{.type = LINK_JOIN, .phases = PHASE_JOINING},
	{.type = LINK_START, .phases = PHASE_SERVING, .fd = FD_ALWAYS},
	{.type = LINK_COMMAND, .phases = PHASE_STARTING, .fd = FD_ALWAYS},
	{.type = LINK_MEMORY, .phases = PHASE_BROKERING, .fd = FD_ALWAYS},
	{.type = LINK_CALL, .phases = PHASE_BROKERING},
	{0},
};
