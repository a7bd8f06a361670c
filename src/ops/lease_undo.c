/*
 * Undoes the leases that no one holds. That is left to other processes, since any file system can
 * stall: one that is stuck is not waited for, and finishes when it can.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/mount_table.h"
#include "base/path.h"
#include "base/sort.h"
#include "base/text.h"
#include "helper/helper.h"
#include "ops/lease_record.h"

enum {
	PATIENCE_MS = 500 /* For each lease. */
};

static enum undo_result (*const undoers[LEASE_KINDS])(const struct lease *lease) = {
	[LEASE_ACL_ENTRY] = lease_undo_acl,	  [LEASE_ACL_MASK] = lease_undo_acl,
	[LEASE_X11_USER] = lease_undo_x11,	  [LEASE_PORTAL_INSTANCE] = lease_undo_directory,
	[LEASE_DIRECTORY] = lease_undo_directory, [LEASE_PLACEHOLDER] = lease_undo_placeholder,
	[LEASE_CGROUP] = lease_undo_cgroup,	  [LEASE_CGROUP_CALLERS] = lease_undo_callers,
};

struct record {
	const char *name;
	struct lease lease;
	const char *mount;    /* In a sweep: the mount point above it. Otherwise "". */
	const char *moved_to; /* Where its holder last saw a placeholder. */
	bool is_orphan;
	bool is_lost; /* It was deleted with the store, and LEASE is from memory. */
};

typedef LIST(struct record) record_list;

struct job {
	const struct store *store;
	struct record *records;
	size_t count;
	int progress; /* It gets a byte for each step. */
};

static int open_record(const struct store *store, const char *name)
{
	return openat(store->directory, name, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
}

/* Returns the record, locked and read anew, if no one holds it. Otherwise -1. */
static int open_orphan(struct arena *arena, const struct store *store, const char *name,
		       struct lease *lease)
{
	AUTO_CLOSE int record = open_record(store, name);

	return record >= 0 && flock(record, LOCK_EX | LOCK_NB) == 0 &&
			       lease_record_read(arena, record, lease)
		       ? fd_take(&record)
		       : -1;
}

/* With its subject locked, no one can take a lease between the look at it and its end. */
static unsigned int visit(const struct job *job, struct record *record, bool undoes)
{
	AUTO_ARENA struct arena arena = {0};
	const char *subject = lease_subject(&arena, &record->lease);
	struct lease lease = {0};

	if (store_lock(job->store, subject, true) < 0)
		return UNDO_LATER;

	/* Two placeholders have one record if the first was moved away, and the second made there.
	 */
	if (record->moved_to && faccessat(job->store->directory, record->name, F_OK, 0) < 0 &&
	    errno == ENOENT) {
		record->is_lost = true;
		record->lease = (struct lease){.kind = LEASE_PLACEHOLDER,
					       .path = record->lease.path,
					       .inode = LEASE_ANY_DIRECTORY};
	}

	int file = record->is_lost ? -1 : open_orphan(&arena, job->store, record->name, &lease);
	unsigned int result = file < 0 && !record->is_lost ? lease_undo_failure() : UNDO_DONE;

	record->is_orphan = file >= 0 || record->is_lost;
	if (record->is_lost)
		lease = record->lease;
	if (record->moved_to)
		lease.path = record->moved_to;
	if (record->is_orphan && undoes && lease.path)
		result = undoers[lease.kind](&lease);

	/* A sweep has undone every lease that could be in the way, so what is left is the user's.
	 */
	if (*record->mount)
		result &= ~UNDO_IN_USE;

	if (file >= 0 && undoes && result == UNDO_DONE &&
	    unlinkat(job->store->directory, record->name, 0) < 0)
		result = lease_undo_failure();
	fd_close(&file);
	store_unlock(job->store, subject);
	fd_write_all(job->progress, "", 1);
	return result;
}

/*
 * Whoever holds a lease also holds those that it depends on, which come later here. So if the look
 * goes backwards, none counts as an orphan while one that depends on it is held.
 */
static unsigned int work(const struct job *job)
{
	unsigned int result = UNDO_DONE;

	for (size_t i = job->count; i-- > 0;)
		result |= visit(job, &job->records[i], false);
	for (size_t i = 0; i < job->count; i++)
		if (job->records[i].is_orphan)
			result |= visit(job, &job->records[i], true);
	return result;
}

/* One sweep at a time works on a file system, so that they do not pile up where it stalls. */
static int serve(void *argument, int socket, struct error *err)
{
	const struct job *job = argument;
	AUTO_ARENA struct arena arena = {0};
	const char *mount = job->records->mount;

	prctl(PR_SET_PDEATHSIG, 0);
	if (*mount && store_lock(job->store, arena_format(&arena, "sweep %s", mount), false) < 0)
		return UNDO_LATER;
	return (int)work(job);
}

/* Only the end wakes us, and not each step. */
static bool await_progress(int progress)
{
	char bytes[1 << 16];

	while (poll(&(struct pollfd){.fd = progress}, 1, PATIENCE_MS) <= 0)
		if (read(progress, bytes, sizeof(bytes)) < 0)
			return false;
	return true;
}

/* Within a kind, what lies beneath a directory goes before it. */
static int compare_records(const void *left_record, const void *right_record)
{
	const struct record *left = left_record;
	const struct record *right = right_record;
	int order = strcmp(left->mount, right->mount);

	if (order == 0)
		order = (int)left->lease.kind - (int)right->lease.kind;
	return order ? order : strcmp(right->lease.path, left->lease.path);
}

/* Each mount gets a process. Where none can be had, this one has to do the work. */
static unsigned int undo_records(struct arena *arena, const struct store *store,
				 const record_list *records)
{
	int progress[2] = {-1, -1};
	LIST(pid_t) workers = {0};
	unsigned int result = UNDO_DONE;
	int status = 0;
	struct error ignored;

	if (records->count == 0)
		return UNDO_DONE;
	LIST_SORT(*records, compare_records);
	for (size_t first = 0, end = 1; first < records->count; end++) {
		if (end < records->count &&
		    text_equal(records->items[end].mount, records->items[first].mount))
			continue;

		const bool has_pipe =
			progress[0] >= 0 || pipe2(progress, O_CLOEXEC | O_NONBLOCK) == 0;
		struct job job = {.store = store,
				  .records = records->items + first,
				  .count = end - first,
				  .progress = progress[1]};
		const struct helper_job helper = {
			.role = ROLE_UNDO,
			.serve = serve,
			.argument = &job,
			.kept = (int[]){store->directory, store->list, progress[1]},
			.kept_count = 3};
		const pid_t worker = has_pipe ? helper_start(&helper, NULL, &ignored) : -1;

		if (worker > 0)
			LIST_ADD(arena, workers, worker);
		else
			result |= work(&job);
		first = end;
	}
	fd_close(&progress[1]);

	const int flags = workers.count > 0 && await_progress(progress[0]) ? 0 : WNOHANG;

	LIST_EACH(worker, workers)
		result |= waitpid(*worker, &status, flags) > 0 && WIFEXITED(status)
				  ? (unsigned int)WEXITSTATUS(status)
				  : UNDO_LATER;
	fd_close(&progress[0]);
	return result;
}

/* Returns false if there is nothing to undo now. If there may be later, adds that to *RESULT. */
static bool read_record(struct arena *arena, const struct store *store, struct record *record,
			unsigned int *result)
{
	AUTO_CLOSE int file = open_record(store, record->name);

	record->is_lost = file < 0 && errno == ENOENT;
	if (file < 0 || !lease_record_read(arena, file, &record->lease)) {
		*result |= lease_undo_failure();
		return false;
	}
	if (!record->lease.path)
		fd_replace(&file, open_orphan(arena, store, record->name, &record->lease));
	if (!record->lease.path && file >= 0)
		unlinkat(store->directory, record->name, 0);
	return record->lease.path;
}

static record_list read_released(struct arena *arena, const struct store *store,
				 const held_lease_list *released, unsigned int *result)
{
	record_list records = {0};

	LIST_EACH(held, *released) {
		struct record record = {.name = held->record, .mount = ""};
		const bool is_read = read_record(arena, store, &record, result);

		if (held->kind == LEASE_PLACEHOLDER)
			record.moved_to = held->path;
		/* Its mark says all that is needed. */
		if (record.is_lost)
			record.lease = (struct lease){.kind = held->kind,
						      .path = held->path,
						      .inode = LEASE_ANY_DIRECTORY};
		if (is_read || (record.is_lost && record.moved_to))
			LIST_ADD(arena, records, record);
	}
	return records;
}

bool leases_undo(const struct store *store, const held_lease_list *released)
{
	AUTO_ARENA struct arena arena = {0};
	unsigned int result = UNDO_DONE;
	const record_list records = read_released(&arena, store, released, &result);

	result |= undo_records(&arena, store, &records);
	/* A sandbox that was killed, or is ending too, may have a lease that depends on one of
	 * ours. */
	return result & UNDO_IN_USE ? leases_sweep(store) : result == UNDO_DONE;
}

static void find_mounts(struct arena *arena, record_list *records)
{
	const mount_table table = mount_table_read(arena, AT_FDCWD, "/proc/self/mounts");

	LIST_EACH(record, *records) {
		record->mount = "/";
		LIST_EACH(entry, table)
			if (path_beneath(record->lease.path, entry->path) &&
			    path_beneath(entry->path, record->mount))
				record->mount = entry->path;
	}
}

bool leases_sweep(const struct store *store)
{
	AUTO_ARENA struct arena arena = {0};
	const text_list names =
		fd_list_directory(&arena, store->directory, ".", LEASE_RECORD_PREFIX);
	unsigned int result = errno ? UNDO_LATER : UNDO_DONE;
	record_list records = {0};

	LIST_EACH(name, names) {
		struct record record = {.name = *name};

		if (read_record(&arena, store, &record, &result))
			LIST_ADD(&arena, records, record);
	}
	if (records.count > 0)
		find_mounts(&arena, &records);
	return (undo_records(&arena, store, &records) | result) == UNDO_DONE;
}

void leases_sweep_abandoned(const struct store *store)
{
	AUTO_ARENA struct arena arena = {0};
	const text_list names =
		fd_list_directory(&arena, store->directory, ".", LEASE_RECORD_PREFIX);
	record_list records = {0};

	LIST_EACH(name, names) {
		struct record record = {.name = *name, .mount = ""};
		AUTO_CLOSE int file = open_record(store, *name);

		if (lease_record_read(&arena, file, &record.lease) && record.lease.path &&
		    record.lease.kind == LEASE_PLACEHOLDER)
			LIST_ADD(&arena, records, record);
	}
	LIST_SORT(records, compare_records);
	LIST_EACH(record, records)
		lease_undo_placeholder(&record->lease);
}
