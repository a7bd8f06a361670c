/* Saves looking the same directories up again, for the short time in which many paths are resolved.
 */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

/* It is off at first, and forgets everything when it is switched. */
void stat_cache_switch(bool is_on);

/* As lstat(). While the cache is on, a directory or an absent path may get its earlier answer. */
int stat_cache_lstat(const char *path, struct stat *status);
