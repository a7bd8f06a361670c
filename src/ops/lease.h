/*
 * Changes to the host that last as long as any sandbox needs them. Each has a record in the store,
 * written before the change is made. Holders keep a shared lock on it, and whoever finds a record
 * that no one holds undoes the change.
 */
#pragma once

#include "ops/claims.h"
#include "ops/x11.h"
#include "plan/plan.h"
#include "store/store.h"

/* In the order in which they are undone. */
enum lease_kind {
	LEASE_ACL_ENTRY,
	LEASE_ACL_MASK,
	LEASE_X11_USER,
	LEASE_PORTAL_INSTANCE,
	LEASE_DIRECTORY,
	LEASE_PLACEHOLDER,
	LEASE_CGROUP,
	LEASE_CGROUP_CALLERS,
	LEASE_KINDS
};

enum {
	LEASE_NOTHING = -1 /* As an earlier state: the entry, mask or directory did not exist. */
};

/* As a placeholder's size: none was made, and no file may stay. */
#define LEASE_ANY_FILE INT32_MAX
/* As its inode: it has its mark, but its directory is not known. */
#define LEASE_ANY_DIRECTORY ((ino_t)-1)

struct lease {
	enum lease_kind kind;
	const char *path;
	/*
	 * What is at the path later is left alone if it is another file. For a placeholder this is
	 * its directory, once it has PLACEHOLDER_MARK.
	 */
	ino_t inode;
	uid_t uid;
	int earlier;
	int granted; /* For a placeholder: its size, or LEASE_NOTHING if it is a directory. */
	int display;
	const char *authority;
};

struct held_lease {
	enum lease_kind kind;
	const char *path;
	const char *record;
	void *mapping; /* It keeps the lock without using up a descriptor. */
	int directory; /* The one that a placeholder is claimed in, or -1. */
};

typedef LIST(struct held_lease) held_lease_list;

/* What one sandbox holds. A zeroed one holds nothing. */
struct leases {
	struct arena arena;
	const struct store *store; /* With its live list open. Set this before taking any. */
	const char *locked;	   /* The subject, or NULL. */
	held_lease_list held;
	struct claims claims;
	struct x11 x11; /* A server that loses its last client forgets its hosts. */
};

/* Carries out a host op that is a lease. Others who want the same wait until leases_settle(). */
int leases_take(struct leases *leases, const struct plan *plan, const struct host_op *op,
		struct error *err);
/* Makes the cgroup PATH with these CONTROLLERS ("+pids +cpu"), and CGROUP_LEAF in it.
 * They are enabled from SOURCE down. */
int lease_take_cgroup(struct leases *leases, const char *source, const char *path,
		      const char *controllers, struct error *err);
void leases_settle(struct leases *leases);
/* Holds those that another process holds now. Adopt its claims first. */
int leases_share(struct leases *leases, const held_lease_list *others, struct error *err);
void leases_code_held(struct codec *codec, void *held_list);
/* For a fork of their holder, which has neither their locks nor their descriptors. */
void leases_start_anew(struct leases *leases);

/*
 * Lets go, and undoes what no one else holds. Returns false if some of that has to wait. A file
 * system that stalls holds the caller for a second.
 */
bool leases_release(struct leases *leases);
/* The same for what the dead have left. */
bool leases_sweep(const struct store *store);
/* Only for placeholders, in this process, and without locks: for a store that no one uses any more.
 */
void leases_sweep_abandoned(const struct store *store);

/* Between lease.c and lease_undo.c: */
bool leases_undo(const struct store *store, const held_lease_list *released);

/* For the kinds of lease: */

struct stat;

/* Call this before looking at what the lease is about. It ends the lock on the one before. */
int leases_lock(struct leases *leases, const struct lease *lease, struct error *err);

/*
 * Holds the lease on the file SUBJECT, or if that is NULL on its path. If there is a record
 * already, the first holder's earlier state stands.
 */
int leases_hold(struct leases *leases, const struct lease *lease, const struct stat *subject,
		struct error *err);

bool leases_exist(struct leases *leases, const struct lease *lease, const struct stat *subject);
/* Records the lease that was held last anew. */
void leases_revise(struct leases *leases, const struct lease *lease);

/* Opens the lease's file with O_PATH, or returns -1 if it is no longer at its path. */
int lease_open_subject(const struct lease *lease);

int lease_take_acl(struct leases *leases, const struct host_op *op, const struct plan_ids *ids,
		   struct error *err);
int lease_take_x11(struct leases *leases, const struct host_op *op, uid_t uid, struct error *err);
int lease_take_portal(struct leases *leases, const struct host_op *op, struct error *err);
int lease_take_placeholder(struct leases *leases, const struct host_op *op, struct error *err);

enum undo_result {
	UNDO_DONE = 0,
	UNDO_LATER = 1 << 0,  /* It is worth trying again. */
	UNDO_IN_USE = 1 << 1, /* It stays for something else: the user's, or another lease. */
};

/* What the failed call that has just set errno means: its subject is gone, or it may work later. */
enum undo_result lease_undo_failure(void);

/* These only ever take rights away, whatever the record says. */
enum undo_result lease_undo_acl(const struct lease *lease);
enum undo_result lease_undo_x11(const struct lease *lease);
enum undo_result lease_undo_directory(const struct lease *lease);
enum undo_result lease_undo_placeholder(const struct lease *lease);
enum undo_result lease_undo_cgroup(const struct lease *lease);
enum undo_result lease_undo_callers(const struct lease *lease);
