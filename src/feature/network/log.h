/* The file of --network-log. A file system that stalls holds nothing up. */
#pragma once

#include "proxy/network/protocol.h"
#include "run/outlet.h"

struct plan;
struct report;

/* A zeroed one takes no lines. */
struct network_log {
	struct outlet outlet;
	bool is_open;
	struct arena arena;
	const char *origin, *sandbox;
	size_t lost; /* Lines for which there was no room. */
};

/* One that the HTTP gateway has judged. A status or a text that is not known is -1 or NULL. */
struct logged_request {
	const char *host;
	int port;
	const char *method, *path;
	int status;
	enum outcome outcome;
	const char *reason;
};

/* Makes the file, if the plan has one. network_log_close() must follow a success. */
int network_log_open(struct report *report, const struct plan *plan, struct error *err);
void network_log_close(struct report *report, bool is_hurried);

/* Takes a RELAY_RECORD. */
void network_log_record(struct report *report, const struct message *message);
void network_log_request(struct report *report, const struct logged_request *request);

struct pollfd network_log_watch(const struct network_log *log);
void network_log_flush(struct report *report);
