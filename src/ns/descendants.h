/* What descends from this process: an entered command, or a sandbox without a PID namespace. */
#pragma once

#include "base/error.h"

/* From now on this process inherits every orphan beneath it. */
int descendants_adopt(struct error *err);
void descendants_signal(int number);
/* Kills and reaps them all. */
void descendants_end(void);
