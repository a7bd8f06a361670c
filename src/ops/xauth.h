/* Reading the caller's X authority file. */
#pragma once

#include "base/arena.h"

#define XAUTH_SCHEME "MIT-MAGIC-COOKIE-1"

/* The caller's cookie for a display of this machine, from $XAUTHORITY or its default; or NULL. */
const char *xauth_find_cookie(struct arena *arena, int display, size_t *size);
