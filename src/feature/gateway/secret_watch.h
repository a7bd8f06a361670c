/* The helper that reads the files of --secret-file again, and gives the gateway each new value. */
#pragma once

#include "feature/gateway/gateway.h"

/*
 * Sets *PID, unless no secret comes from a regular file. The helper writes its complaints to LOG,
 * which is the gateway's.
 */
int secret_watch_start(const struct gateway_plan *gateway, int log, pid_t *pid, struct error *err);
