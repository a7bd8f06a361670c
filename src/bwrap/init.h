/* The first process of a sandbox that was made from bubblewrap's command line. */
#pragma once

#include "base/message.h"
#include "bwrap/plan.h"

enum bwrap_message {
	BWRAP_TO_PROCEED = 1, /* To init, once the caller has been told of it. */
	BWRAP_TO_NETWORK,     /* To init: the descriptor is a network namespace for it to join. */
	BWRAP_FROM_PID,	      /* The descriptor is a socket that init made, and so names it. */
	BWRAP_FROM_STARTED,   /* The command is about to be executed. */
	BWRAP_FROM_EXITED,    /* VALUE is its wait status. Sent only if init outlives it. */
};

/* What the launcher takes once it knows init's PID. */
static const struct message_rule bwrap_from_init[] = {
	{.type = BWRAP_FROM_STARTED, .phases = PHASE_ONLY},
	{.type = BWRAP_FROM_EXITED, .phases = PHASE_ONLY},
	{0},
};

struct bwrap_init {
	const struct bwrap_plan *plan;
	int socket;
	int launchers_end;
	int network; /* The socket on which its network namespace will arrive; or -1. */
	pid_t command;
};

_Noreturn void bwrap_init_main(struct bwrap_init *init);

/* Its parts, in mount.c and command.c. The second returns only if it fails. */
int bwrap_build_root(const struct bwrap_plan *plan, struct error *err);
int bwrap_start_command(struct bwrap_init *init, struct error *err);
