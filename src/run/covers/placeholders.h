/* Makes placeholders where the host has deleted what a mount lay on. A worker does, since that can
 * stall. */
#pragma once

#include <poll.h>

#include "base/process.h"
#include "run/host.h"

/* The first is set by its owner, and SOCKET to -1. */
struct placeholders {
	struct host_state *host;
	int socket; /* To the worker; -1 while there is none. */
	struct helpers workers;
	struct arena arena;
	host_op_list wanted;
};

void placeholders_want(struct placeholders *placeholders, const struct plan *plan,
		       const struct mount_op *op);
/* Hears the worker if its socket IS_READY, and starts the next. Fails if one cannot be made. */
int placeholders_attend(struct placeholders *placeholders, bool is_ready, struct error *err);
void placeholders_close(struct placeholders *placeholders);
