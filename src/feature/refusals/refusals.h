/* The file in which the command can read what it was refused, and what the user can do about it. */
#pragma once

#include "run/launcher.h"

#define REFUSALS_FILE "/run/fortify/refusals"

/* Adds a line, if the sandbox has that file: WHAT has happened, and the REMEDY. It never waits. */
void refusals_tell_command(struct launcher *launcher, const char *what,
			   const struct remedy *remedy);
