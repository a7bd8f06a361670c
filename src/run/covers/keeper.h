/* The helper that lays covers again, from within the sandbox's mount namespace. */
#pragma once

#include "run/helper.h"

/* What it says to the launcher, which says nothing back. VALUE is the number of a mount op. */
enum keeper_message {
	KEEPER_BUSY = 1, /* It is about to touch file systems. */
	KEEPER_IDLE,
	KEEPER_ABSENT,	 /* That op needs a placeholder. */
	KEEPER_ORPHANED, /* What the command has written there has lost its name. */
	KEEPER_LISTENS,	 /* With its inotify descriptor, whose last close is slow. */
};

static const struct message_rule messages_from_keeper[] = {
	{.type = KEEPER_BUSY, .phases = PHASE_ONLY},
	{.type = KEEPER_IDLE, .phases = PHASE_ONLY},
	{.type = KEEPER_ABSENT, .phases = PHASE_ONLY},
	{.type = KEEPER_ORPHANED, .phases = PHASE_ONLY},
	{.type = KEEPER_LISTENS, .phases = PHASE_ONLY, .fd = FD_ALWAYS},
	{0},
};

/* It exits when the launcher hangs up, and fails if a rule no longer holds. */
extern const struct inner_helper cover_keeper;
