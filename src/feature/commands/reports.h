/* The launcher's end of the guard's socket. */
#pragma once

#include "feature/commands/inspector.h"

struct guard_reports {
	int socket; /* -1 unless there is a guard to hear. */
	bool has_died;
	struct inspector inspector;
};

/* Call this when the socket is readable. */
void guard_reports_hear(struct guard_reports *reports);
/* Takes all that is waiting there. */
void guard_reports_catch_up(struct guard_reports *reports);
