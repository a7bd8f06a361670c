/* Whether two files say the same. Of git's index, only the entries count, and not their times. */
#pragma once

#include "feature/stage/changes.h"

/* For a regular file or a link that both sides have. What cannot be read differs. */
bool contents_are_equal(const struct changes *changes, const struct change *change);

/* Of the regular file at PATH beneath TOP. 0 if it cannot be read. */
uint64_t contents_digest(int top, const char *path);
