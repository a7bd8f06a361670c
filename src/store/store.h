/* The directory in which each user's fortify keeps its records. No sandbox can see into it. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

/* systemd-tmpfiles spares old files that have the sticky bit. */
#define STORE_FILE_MODE 01600

/*
 * Every launch of one UID finds the same, also after a reboot. If another user has taken the usual
 * name, it gets a number.
 */
const char *store_path(struct arena *arena);

struct store {
	int directory;
	/* The live list, once that is open. Closing any descriptor of it drops all of a process's
	 * locks. */
	int list;
};

#define STORE_CLOSED ((struct store){.directory = -1, .list = -1})
#define AUTO_STORE __attribute__((cleanup(store_close)))

/* Fails unless it is the caller's alone. */
int store_open(bool create, struct store *store, struct error *err);
void store_close(struct store *store);

/*
 * A lock for each SUBJECT, so that a process which is stuck on one keeps no one from the others. It
 * needs the live list. Returns -1 with errno set if it cannot, or would have to wait.
 */
int store_lock(const struct store *store, const char *subject, bool waits);
void store_unlock(const struct store *store, const char *subject);
