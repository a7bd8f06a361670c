/* Walking a tree with fts(3), by way of no link. */
#pragma once

#include <fts.h>
#include <stdbool.h>

#define AUTO_FTS __attribute__((cleanup(tree_walk_close)))

/* OPTIONS are as for fts_open(). Returns NULL with errno set if it cannot. */
FTS *tree_walk_open(const char *top, int options);
void tree_walk_close(FTS **walk);

/*
 * Whether ENTRY is still there, and could not be read; errno then says why. With FTS_NOSTAT, a
 * directory that cannot be entered may pass for an empty one all the same.
 */
bool tree_walk_has_failed(const FTSENT *entry);
