/* File systems that have stopped answering, such as one whose server is gone. */
#pragma once

#include <stdbool.h>

/* Waits a moment for the one that has PATH. If it is stalled, a thread is left waiting for it. */
bool stall_is_absent(const char *path);
