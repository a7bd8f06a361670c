/* The launcher's part in --ask: it passes on what the relay asks, and what has come of that. */
#pragma once

#include "proxy/network/protocol.h"
#include "run/report.h"

/* A zeroed one has none. */
struct questions {
	struct arena arena;
	text_list subjects; /* By number, less one. NULL once it is settled. */
};

/* Takes a RELAY_QUESTION or a RELAY_SETTLED. */
void questions_hear(struct questions *questions, struct report *report, const struct plan *plan,
		    const struct message *message);
