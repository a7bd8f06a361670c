/*
 * A filter for a desktop service reads what the sandbox sends, and can open no socket. Its dialer
 * reads none of that, and connects to that one server alone.
 */
#pragma once

#include "base/process.h"

/* Starts one among HELPERS, and sets *SOCKET to the filter's end. Returns -1 with errno set. */
int dialer_start(const char *server, struct helpers *helpers, int *socket);

/* For the filter. Sets *CONNECTION to a new one, or to -1 if the server is gone. */
int dialer_ask(int socket, int *connection, struct error *err);
