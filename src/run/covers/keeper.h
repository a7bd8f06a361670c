/* The helper that lays covers again, from within the sandbox's mount namespace. */
#pragma once

#include "run/helper.h"

/* What it says to the launcher, which says nothing back. VALUE is the number of a mount op. */
enum keeper_message {
	KEEPER_BUSY = 1, /* It is about to touch file systems. */
	KEEPER_IDLE,
	KEEPER_ABSENT,	 /* That op needs a placeholder. */
	KEEPER_ORPHANED, /* What the command has written there has lost its name. */
};

static const struct message_rule messages_from_keeper[] = {
	{KEEPER_BUSY, PHASE_ONLY},
	{KEEPER_IDLE, PHASE_ONLY},
	{KEEPER_ABSENT, PHASE_ONLY},
	{KEEPER_ORPHANED, PHASE_ONLY},
	{0},
};

/* It exits when the launcher hangs up, and fails if a rule no longer holds. */
extern const struct inner_helper cover_keeper;
