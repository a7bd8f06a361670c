/* Reads the syntax of ssh's configuration files. Running ssh instead would obey Match exec. */
#pragma once

#include "base/arena.h"

/* Each has a keyword in lower case, and then at least one value. */
typedef LIST(text_list) ssh_line_list;

ssh_line_list ssh_config_parse(struct arena *arena, const char *text);

/* The paths that match an absolute PATTERN, as Include finds them. */
text_list ssh_config_matches(struct arena *arena, const char *pattern);
