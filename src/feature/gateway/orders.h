/* HAProxy's command line, which only the launcher and its helpers can reach. */
#pragma once

#include "feature/gateway/gateway.h"

/* Sends LINE. Returns a socket that gets the answer and then closes, or -1 with errno set. */
int gateway_order(const struct gateway_plan *gateway, const char *line);
