/* Calling a method on the caller's session bus, with the program dbus-send. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

struct dbus_call {
	const char *destination;
	const char *object;
	const char *method;   /* With its interface. */
	const char *argument; /* As dbus-send takes it, or NULL. */
};

/* Waits up to five seconds. REPLY, which may be NULL, gets the values without their types. */
int dbus_send(struct arena *arena, const struct dbus_call *call, const char **reply,
	      struct error *err);

/* Calls a METHOD of the bus itself, and adds the words of its reply to WORDS. False if it fails. */
bool dbus_ask_bus(struct arena *arena, const char *method, const char *argument, text_list *words);
