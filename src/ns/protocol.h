/*
 * What the launcher and init say to each other. `fortify enter` and the guest that runs its command
 * speak the part of it that is about a command. A message in brackets is sent only if the spec
 * calls for it.
 *
 * launcher                     init
 *  | --- clone, the spec ----> | closes the caller's descriptors, ties itself to the launcher
 *  | ------- [MAPPED] -------> | or maps its own IDs
 *  | -------- [SPEC] --------> | an early init (ns/early.h) is making the network meanwhile
 *  | <--- [NETWORK_AGENT] ---- |
 *  | <---- [FILE_SERVER] ----- |
 *  | <------- [GUARD] -------- | the launcher starts those helpers
 *  | ------- [SOURCE] -------> | a second thread builds the tree and pivots, while the first
 *  | <- [LISTENER] [EXPORT] -- | makes the network, drops capabilities and loads the filter
 *  | <- [LIVE_FILE] [LOOPBACK] |
 *  | <- [NETWORK] [NAMESPACE]- |
 *  | <------- [TMPFS] -------- |
 *  | <- [UNUSABLE] [BUILT] --- | the launcher sets limits, and waits for the sidecars
 *  | - [CGROUP_FILE] [PROCEED]>|
 *  | <------ [TERMINAL] ------ |
 *  | - [FORE- or BACKGROUND] > | lets the guard attach, applies Landlock, starts the command
 *  | <------ [PROCESS] ------- | for the portals; the command waits for one more PROCEED
 *  | <------- STARTED -------- | or a failure, at any point before
 *  |                           |
 *  | -- SIGNAL, ENTER, END --> | and the other messages to a running sandbox
 *  | <--- STOPPED, REASON ---- |
 *  | <---- EXITED, USAGE ----- |
 */
#pragma once

#include "base/message.h"

enum init_message {
	/* To a guest, before its command starts. */
	INIT_PROCEED = 1, /* No more follow. To init: the command may start. */
	INIT_COMMAND,	  /* The descriptor holds the words. VALUE has the bits below. */
	INIT_DESCRIPTOR,  /* The descriptor is the command's number VALUE. */
	INIT_VARIABLES, /* The descriptor holds words: NAME=VALUE sets one, and NAME removes it. */
	INIT_DIRECTORY, /* It holds the path at which to start. */

	/* To init or a guest. One of the first two also answers INIT_TERMINAL. */
	INIT_FOREGROUND, /* Let the command's job use the private terminal. */
	INIT_BACKGROUND, /* Stop it when it tries to. */
	INIT_SIGNAL,	 /* Send signal VALUE to the command. */
	INIT_SIGNAL_JOB, /* Send it to the command's process group. */
	INIT_KEY, /* Ctrl-C or Ctrl-\ is coming. The answer's VALUE is 1 if it is for the command's
		     first group. */

	/* From init or a guest. */
	INIT_TERMINAL, /* The descriptor is the master of the private terminal. */
	INIT_STARTED,  /* The command has been executed. */
	INIT_USAGE,    /* The data is a struct command_usage. It is the last message. */
	INIT_STOPPED,  /* The command was stopped by signal VALUE. */
	INIT_EXITED,   /* VALUE is its wait status. */

	/* To init. */
	INIT_MAPPED, /* Your ID maps are written. */
	INIT_SOURCE, /* The descriptor is the mount for the next bind that init cannot open. */
	INIT_ENTER,  /* The descriptor is a socket for a guest. If VALUE is 1, the sandbox waits for
			that. */
	INIT_END, /* End the sandbox, or all that a guest has started. If VALUE is 1, without grace.
		   */

	/* From init. */
	INIT_NETWORK_AGENT, /* Start that helper. The descriptor is its socket to init. */
	INIT_GUARD,	    /* The same. */
	INIT_FILE_SERVER,   /* The same. */
	INIT_BROKER,	    /* The same, from a supervisor, at any time. */
	INIT_EXPORT,	    /* The descriptor is the view of a MOUNT_EXPORT. */
	INIT_LISTENER,	    /* It is the socket of a MOUNT_LISTENER, and VALUE its server. */
	INIT_NAMESPACE,	    /* The descriptor is its mount namespace. */
	INIT_UNUSABLE,	    /* The command's UID cannot use what mount op number VALUE shares. */
	INIT_BUILT,	    /* The tree stands. Sent only if the spec has init wait. */
	INIT_REASON,	    /* From a guest too, before INIT_EXITED. VALUE is an enum end_reason. */
	INIT_PID,	    /* From a shim, which shares init's socket. VALUE is init's. */
	INIT_PROCESS, /* The descriptor is a pidfd of the command, which waits for INIT_PROCEED. */
	INIT_NETWORK, /* The descriptor is its network namespace. */
	INIT_LIVE_FILE, /* The descriptor writes to the MOUNT_FILE whose enum live_file is VALUE. */
	INIT_LOOPBACK,	/* The descriptor is the enum loopback_view in VALUE. */

	INIT_LIMITS, /* To a guest, before its command starts. The data is a struct command_limits.
		      */
	INIT_CGROUP_FILE, /* To init. The descriptor reads the enum cgroup_file in VALUE. */
	INIT_TMPFS,	  /* From init. The descriptor keeps the files that it has in memory. */
	INIT_SPEC,	  /* To an early init. VALUE has its flags. The next packet is the spec. */
};

/* Of the sandbox's cgroup. */
enum cgroup_file {
	CGROUP_FILE_CPU,    /* cpu.stat */
	CGROUP_FILE_MEMORY, /* memory.events, if it limits memory. */
	CGROUP_FILE_COUNT
};

/* Why a command has ended. */
enum end_reason {
	END_BY_ITSELF, /* By an exit or a signal. */
	END_TIMEOUT,
	END_CPU,
	END_MEMORY,
	END_OUTPUT,
	END_DISK,
	END_CANCELLED,
	END_REASON_COUNT
};

/* Of a command and all that it has started. */
struct command_usage {
	int64_t wall_ms, cpu_ms, peak_bytes;
};

/* Sockets in the sandbox's network. */
enum loopback_view {
	LOOPBACK_SERVERS,  /* Of NETLINK_SOCK_DIAG. */
	LOOPBACK_RESETS_4, /* Raw ones, which get the reset of each connection that is refused. */
	LOOPBACK_RESETS_6,
	LOOPBACK_VIEW_COUNT
};

/* The value of INIT_COMMAND. Bit N of the first: descriptor N is to be the private terminal. */
enum {
	COMMAND_TERMINAL_FDS = 7,
	COMMAND_LEADS_GROUP = 1 << 3,
	COMMAND_ENDS_ALL = 1 << 4, /* When it exits, the guest kills all that it has left. */
	COMMAND_UNMEASURED =
		1 << 5, /* No one reads its usage, so the guest need not wake for that. */
};

enum init_phase {
	PHASE_BUILDING = 1 << 0, /* Init alone, until it has started the command. */
	PHASE_ENTERING = 1 << 1, /* A guest, until then. */
	PHASE_TERMINAL = 1 << 2, /* Either, while INIT_TERMINAL waits for its answer. */
	PHASE_RUNNING = 1 << 3,	 /* Init. The command may have taken it over. */
	PHASE_VISITING = 1 << 4, /* A guest; the same. */
};

#define PHASES_OF_COMMAND (PHASE_RUNNING | PHASE_VISITING)

/* INIT_MAPPED, INIT_SPEC, INIT_SOURCE and init's INIT_PROCEED are each awaited at their one place.
 */
static const struct message_rule messages_to_init[] = {
	{.type = INIT_COMMAND, .phases = PHASE_ENTERING, .fd = FD_ALWAYS},
	{.type = INIT_DESCRIPTOR, .phases = PHASE_ENTERING, .fd = FD_ALWAYS},
	{.type = INIT_VARIABLES, .phases = PHASE_ENTERING, .fd = FD_ALWAYS},
	{.type = INIT_DIRECTORY, .phases = PHASE_ENTERING, .fd = FD_ALWAYS},
	{.type = INIT_LIMITS, .phases = PHASE_ENTERING},
	{.type = INIT_PROCEED, .phases = PHASE_ENTERING},
	{.type = INIT_FOREGROUND, .phases = PHASE_TERMINAL | PHASES_OF_COMMAND},
	{.type = INIT_BACKGROUND, .phases = PHASE_TERMINAL | PHASES_OF_COMMAND},
	{.type = INIT_SIGNAL, .phases = PHASES_OF_COMMAND},
	{.type = INIT_SIGNAL_JOB, .phases = PHASES_OF_COMMAND},
	{.type = INIT_KEY, .phases = PHASES_OF_COMMAND},
	{.type = INIT_ENTER, .phases = PHASE_RUNNING, .fd = FD_ALWAYS},
	{.type = INIT_END, .phases = PHASES_OF_COMMAND},
	{0},
};

static const struct message_rule messages_from_init[] = {
	{.type = INIT_PID, .phases = PHASE_BUILDING},
	{.type = INIT_NETWORK_AGENT, .phases = PHASE_BUILDING, .fd = FD_ALWAYS},
	{.type = INIT_FILE_SERVER, .phases = PHASE_BUILDING, .fd = FD_ALWAYS},
	{.type = INIT_GUARD, .phases = PHASE_BUILDING, .fd = FD_ALWAYS},
	{.type = INIT_BROKER, .phases = PHASE_BUILDING | PHASE_RUNNING, .fd = FD_ALWAYS},
	{.type = INIT_LISTENER, .phases = PHASE_BUILDING, .fd = FD_ALWAYS},
	{.type = INIT_NAMESPACE, .phases = PHASE_BUILDING, .fd = FD_ALWAYS},
	{.type = INIT_TMPFS, .phases = PHASE_BUILDING, .fd = FD_ALWAYS},
	{.type = INIT_NETWORK, .phases = PHASE_BUILDING, .fd = FD_ALWAYS},
	{.type = INIT_LOOPBACK, .phases = PHASE_BUILDING, .fd = FD_ALWAYS},
	{.type = INIT_LIVE_FILE, .phases = PHASE_BUILDING, .fd = FD_ALWAYS},
	{.type = INIT_UNUSABLE, .phases = PHASE_BUILDING},
	{.type = INIT_PROCESS, .phases = PHASE_BUILDING, .fd = FD_ALWAYS},
	{.type = INIT_BUILT, .phases = PHASE_BUILDING},
	{.type = INIT_TERMINAL, .phases = PHASE_BUILDING | PHASE_ENTERING, .fd = FD_ALWAYS},
	{.type = INIT_STARTED, .phases = PHASE_BUILDING | PHASE_ENTERING},
	{.type = INIT_KEY, .phases = PHASES_OF_COMMAND},
	{.type = INIT_STOPPED, .phases = PHASES_OF_COMMAND},
	{.type = INIT_EXITED,
	 .phases = PHASE_BUILDING | PHASES_OF_COMMAND}, /* A shim says so of init. */
	{.type = INIT_USAGE, .phases = PHASES_OF_COMMAND},
	{.type = INIT_REASON, .phases = PHASES_OF_COMMAND},
	{0},
};
