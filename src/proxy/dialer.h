/*
 * A filter for a desktop service reads what the sandbox sends, and can open no socket. Its dialer
 * reads none of that, and connects to that one server alone.
 */
#pragma once

#include "helper/helper.h"

/* The argument of a filter's job. */
struct service_filter {
	const char *server;
	int server_file; /* Instead of that path: an O_PATH descriptor of the socket. */
	const void *plan;
	int listener; /* For the sandbox's clients. */
	int dialer;
};

/* Starts the FILTER and its dialer among HELPERS. *SOCKET leads to the filter. */
int dialer_start_with_filter(struct service_filter filter, enum role_id role, helper_step *serve,
			     struct helpers *helpers, int *socket, struct error *err);

/* For the filter. Sets *CONNECTION to a new one, or to -1 if the server is gone. */
int dialer_ask(int socket, int *connection, struct error *err);
