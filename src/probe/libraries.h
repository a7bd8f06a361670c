/*
 * Which libraries and symbols a program names. A sandbox may have written it, so nothing in it is
 * parsed: its start, where linkers put those names, is only searched for fixed texts.
 */
#pragma once

#include "base/codec.h"
#include "plan/facts.h"

/* Empty if PROGRAM cannot be read. A NUL follows. */
struct bytes libraries_read_start(struct arena *arena, const struct host_path *program);

/* Whether a name in the START of a binary begins with PREFIX. */
bool libraries_mention(struct bytes start, const char *prefix);
