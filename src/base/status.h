/* The exit statuses that are fortify's own rather than the command's. */
#pragma once

enum {
	STATUS_TIMEOUT = 124,
	STATUS_SETUP = 125,
	STATUS_NOT_EXECUTABLE = 126,
	STATUS_NOT_FOUND = 127,
	STATUS_SIGNAL_BASE = 128,
};
