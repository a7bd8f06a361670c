/* Splits a line as a shell would, without running or expanding anything. */
#pragma once

#include "base/arena.h"

/* Each has at least one word. */
typedef LIST(text_list) shell_commands;

/* Quotes, backslashes and redirections are removed. A command ends at a newline or one of ;&|()` */
shell_commands shell_split(struct arena *arena, const char *text);
