/* Directories on the host that outlast a sandbox. */
#pragma once

#include "base/error.h"

/* Makes the clean PATH and its parents, private to the caller, without following any link. */
int directory_make(const char *path, struct error *err);
