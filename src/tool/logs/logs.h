/* Reading what a detached sandbox has written. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

struct log_reader {
	int output;
	bool follows; /* Until the sandbox has ended. */
	void (*say)(const char *text);
};

/* Copies the log of the sandbox NAME, or else that of the last one of that name which failed. */
int logs_copy(const char *name, const struct log_reader *reader, struct error *err);
