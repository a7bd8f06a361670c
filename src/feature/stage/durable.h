/* Getting a stage onto the disk, since its overlay syncs nothing. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/*
 * Syncs what has changed beneath TOP SINCE then, in nanoseconds. If the tree SHARES_FILES, it
 * leaves those with another name, and git's objects, to whoever has made them.
 */
int durable_sync_tree(const char *top, int64_t since, bool shares_files, struct error *err);

/* It differs after each start of the machine. "" if it is not known. */
const char *durable_boot_id(void);
