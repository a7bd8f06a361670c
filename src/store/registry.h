/*
 * The running sandboxes. Each has a record in the store, and is alive for exactly as long as its
 * launcher holds a lock on that. Its control socket, its name and its log lie beside it.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/arena.h"

struct listing {
	const char *id;
	const char *name; /* Or NULL, as is the log. */
	const char *log;
	pid_t pid;	 /* The launcher's, as the reader sees it; 0 if it cannot. */
	uid_t uid;	 /* The command's, on the host. */
	int64_t started; /* In seconds since boot. */
	text_list shares;
	text_list command;
	bool is_other_version; /* Its launcher was built from another source than its reader. */
};

typedef LIST(struct listing) listing_list;

/* A launcher's own. A zeroed one is not listed. */
struct entry {
	const char *id;
	const char *name;
	int directory;
	int record;
	int listener;
	int log; /* -1 if it has none. */
};

/* Fails with EEXIST if the name is taken, and with EWOULDBLOCK if others are in the way for longer
 * than PATIENCE_MS. entry_remove() must follow in any case. */
int entry_create(struct entry *entry, int store, const struct listing *listing, bool has_log,
		 int patience_ms, struct error *err);
int entry_revise(const struct entry *entry, const struct listing *listing);
/* The log becomes its own older part, in place of the last. Fails with -1 and errno. */
int entry_begin_log_part(struct entry *entry);
/* A log that it KEEPS takes the place of the last one that was kept under that name. */
/* Returns false if something is left for a sweep. */
bool entry_remove(struct entry *entry, bool keeps_log);

/* The living, oldest first. */
int registry_list(struct arena *arena, listing_list *listings, struct error *err);
/* Returns a descriptor for registry_has_changed(), which is readable when that may be so. */
int registry_follow(struct error *err);
bool registry_has_changed(int follower);
/* By its name, or else by the start of its ID. */
int registry_find(struct arena *arena, const char *wanted, struct listing *listing,
		  struct error *err);
/* The path of its control socket. */
const char *registry_socket(struct arena *arena, const char *id);
/* The log that was kept of the last sandbox with this NAME that failed; or NULL. */
const char *registry_failed_log(struct arena *arena, const char *name);
/* The path of what came before the LOG at that path. */
const char *registry_older_log(struct arena *arena, const char *log);
/* Removes what the dead have left. Returns false if that has to wait. */
bool registry_sweep(int store);
