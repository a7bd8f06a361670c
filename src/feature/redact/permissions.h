/* A coding agent's permission rules. Each passes whole or not at all: a part would say more. */
#pragma once

#include "feature/redact/node.h"

struct permissions_tally {
	size_t passed;
	size_t lost_grants;
	size_t lost_limits; /* Rules that deny, or that ask first. */
};

/* Gives COPY the rules in NODE that hold no secret. Returns whether it should stay. */
bool permissions_filter(struct arena *arena, const struct node *node, struct node *copy,
			struct permissions_tally *tally);
