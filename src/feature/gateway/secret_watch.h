/* The helper that reads the files of --secret-file again, and gives the gateway each new value. */
#pragma once

#include "feature/gateway/gateway.h"

struct secret_watch {
	pid_t pid;   /* 0 if there is no helper. */
	int changes; /* Its inotify, whose last close is slow. */
};

/*
 * Does nothing unless a secret comes from a regular file. The helper writes its complaints to LOG,
 * which is the gateway's.
 */
int secret_watch_start(const struct gateway_plan *gateway, int log, struct secret_watch *started,
		       struct error *err);
void secret_watch_stop(struct secret_watch *started);
