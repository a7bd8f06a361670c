/* The exit statuses that are fortify's own rather than the command's. */
#pragma once

#include <sys/wait.h>

enum {
	STATUS_BWRAP = 1, /* For every failure, on bubblewrap's command line. */
	STATUS_TIMEOUT = 124,
	STATUS_SETUP = 125,
	STATUS_NOT_EXECUTABLE = 126,
	STATUS_NOT_FOUND = 127,
	STATUS_SIGNAL_BASE = 128,
	STATUS_OUTPUT = 153, /* As for SIGXFSZ, which the kernel's limit on a file sends. */
};

/* A wait status as a shell would give it. */
static inline int status_of_wait(int wait_status)
{
	return WIFSIGNALED(wait_status) ? STATUS_SIGNAL_BASE + WTERMSIG(wait_status)
					: WEXITSTATUS(wait_status);
}
