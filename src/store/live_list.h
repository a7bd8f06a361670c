/*
 * Tells whether a launcher has died without cleaning up. Each has one word in a file of the store,
 * and a lock on that word: one that is taken and not locked is a dead launcher's.
 */
#pragma once

#include <sys/types.h>

#include "store/store.h"

/* Opens the list, and takes a word. */
int live_list_join(struct store *store, off_t *place, struct error *err);
/* Unless it IS_CLEAN, this counts as a death. */
void live_list_leave(const struct store *store, off_t place, bool is_clean);

/*
 * Calls SWEEP if there are dead, and forgets them if it returns true. Returns whether it forgot
 * any. Not for one who has joined.
 */
bool live_list_bury(struct store *store, bool (*sweep)(const struct store *store));
