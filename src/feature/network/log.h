/* The file of --network-log. A file system that stalls holds nothing up. */
#pragma once

#include "run/launcher.h"

/* A zeroed one takes no lines. */
struct network_log {
	struct outlet outlet;
	bool is_open;
	struct arena arena;
	const char *origin, *sandbox;
	size_t lost; /* Lines for which there was no room. */
};

DECLARE_PART(launch, network_log);

/* Makes the file, if the plan has one and it is not open yet. network_log_close() must follow. */
int network_log_open(struct launch *launch, const struct plan *plan, struct error *err);
void network_log_close(struct launch *launch);

/* Takes a RELAY_RECORD. */
void network_log_record(struct launch *launch, const struct message *message);
void network_log_watch(struct launch *launch, struct loop *loop);
