/*
 * The one D-Bus call of the notifier. dbus-send cannot write its arguments, which hold a dictionary
 * of variants, and a confined helper could not run it.
 */
#pragma once

#include <stdint.h>

#include "base/queue.h"

enum {
	NOTIFICATION_PATIENCE_MS = 5000
};

struct notification {
	int bus;
	uint32_t serial; /* Of the last call; 0 for a new connection. */
	const char *title;
	struct queue lines;
};

/* Shows the lines as they are, whatever bytes they hold, and empties the queue. */
void notification_show(struct notification *notification);
