/* The parts of Wayland that an ordinary application needs. */
#pragma once

#include <stdbool.h>

/* Whether a global with this INTERFACE gives a client only its own windows and their input. */
bool wayland_is_ordinary(const char *interface);
