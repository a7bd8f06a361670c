/* The bus names that a program mentions, and that are plainly its own. */
#pragma once

#include <stddef.h>

#include "base/arena.h"

/*
 * Those in the SIZE BYTES of the program COMMAND, which a NUL must follow. Each ends in ".*". They
 * have the command's name as their third part, as org.featherpad.FeatherPad has.
 */
text_list names_in_program(struct arena *arena, const char *command, const char *bytes,
			   size_t size);
