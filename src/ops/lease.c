#include "ops/lease.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "ops/lease_record.h"

int leases_lock(struct leases *leases, const struct lease *lease, struct error *err)
{
	if (leases->locked)
		store_unlock(leases->store, leases->locked);
	leases->locked = lease_subject(&leases->arena, lease);
	if (store_lock(leases->store, leases->locked, true) < 0)
		return error_errno(err, "cannot lock %s", store_path(&leases->arena));
	return 0;
}

void leases_settle(struct leases *leases)
{
	if (!leases->locked)
		return;
	store_unlock(leases->store, leases->locked);
	leases->locked = NULL;
}

bool leases_exist(struct leases *leases, const struct lease *lease, const struct stat *subject)
{
	return faccessat(leases->store->directory,
			 lease_record_name(&leases->arena, lease, subject), F_OK, 0) == 0;
}

/* A sweep removes a record that is still empty, unless it is locked. */
static int open_locked(const struct store *store, const char *name)
{
	for (;;) {
		AUTO_CLOSE int record =
			openat(store->directory, name, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC,
			       STORE_FILE_MODE);
		struct stat status;

		if (record < 0 || flock(record, LOCK_SH) < 0 || fstat(record, &status) < 0)
			return -1;
		if (status.st_nlink > 0)
			return fd_take(&record);
	}
}

static int hold_record(struct leases *leases, struct held_lease held, int *record,
		       struct error *err)
{
	struct arena *arena = &leases->arena;

	*record = open_locked(leases->store, held.record);
	held.mapping = *record < 0 ? MAP_FAILED : mmap(NULL, 1, PROT_NONE, MAP_SHARED, *record, 0);
	held.path = arena_text(arena, held.path);
	held.directory =
		held.kind == LEASE_PLACEHOLDER ? claims_take(&leases->claims, held.path) : -1;
	LIST_ADD(arena, leases->held, held);
	if (held.mapping == MAP_FAILED || madvise(held.mapping, 1, MADV_DONTFORK) < 0)
		return error_errno(err, "cannot hold a lease in %s", store_path(arena));
	return 0;
}

int leases_hold(struct leases *leases, const struct lease *lease, const struct stat *subject,
		struct error *err)
{
	const struct held_lease held = {.kind = lease->kind,
					.path = lease->path,
					.record =
						lease_record_name(&leases->arena, lease, subject)};
	/* An ACL on a directory must not outlast its record in a crash. */
	const bool lasts = subject && S_ISDIR(subject->st_mode);
	AUTO_CLOSE int record = -1;

	TRY(hold_record(leases, held, &record, err));
	if (lseek(record, 0, SEEK_END) > 0)
		return 0;
	if (lease_record_write(record, lease) < 0 ||
	    (lasts && (fsync(record) < 0 || fsync(leases->store->directory) < 0)))
		return error_errno(err, "cannot record a lease in %s", store_path(&leases->arena));
	return 0;
}

void leases_revise(struct leases *leases, const struct lease *lease)
{
	AUTO_CLOSE int record =
		openat(leases->store->directory, leases->held.items[leases->held.count - 1].record,
		       O_WRONLY | O_NOFOLLOW | O_CLOEXEC);

	if (lease_record_write(record, lease) == 0)
		(void)!ftruncate(record, lseek(record, 0, SEEK_CUR));
}

int leases_share(struct leases *leases, const held_lease_list *others, struct error *err)
{
	LIST_EACH(other, *others) {
		AUTO_CLOSE int record = -1;

		TRY(hold_record(
			leases,
			(struct held_lease){.kind = other->kind,
					    .path = other->path,
					    .record = arena_text(&leases->arena, other->record)},
			&record, err));
	}
	return 0;
}

void leases_code_held(struct codec *codec, void *held_list)
{
	held_lease_list *held = held_list;

	CODE_LENGTH(codec, *held);
	LIST_EACH(lease, *held) {
		CODE(codec, lease->kind);
		codec_text(codec, &lease->path);
		codec_text(codec, &lease->record);
	}
}

void leases_start_anew(struct leases *leases)
{
	leases->held = (held_lease_list){0};
	leases->claims = (struct claims){0};
}

int leases_take(struct leases *leases, const struct plan *plan, const struct host_op *op,
		struct error *err)
{
	if (op->kind == HOST_PLACEHOLDER)
		return lease_take_placeholder(leases, op, err);
	if (op->kind == HOST_ACL)
		return lease_take_acl(leases, op, &plan->ids, err);
	if (op->kind == HOST_X11_USER)
		return lease_take_x11(leases, op, plan->ids.host_uid, err);
	return lease_take_portal(leases, op, err);
}

/* A lease is let go of before those that it depends on, which were taken before it. */
bool leases_release(struct leases *leases)
{
	struct arena *arena = &leases->arena;

	leases_settle(leases);
	LIST_EACH(held, leases->held)
		if (held->directory >= 0)
			held->path = path_join(arena,
					       claims_locate(arena, held->directory,
							     path_parent(arena, held->path)),
					       path_name(held->path));
	claims_drop(&leases->claims);
	for (size_t i = leases->held.count; i-- > 0;)
		munmap(leases->held.items[i].mapping, 1);

	const bool is_clean = leases->held.count == 0 || leases_undo(leases->store, &leases->held);

	x11_disconnect(&leases->x11);
	arena_free(&leases->arena);
	*leases = (struct leases){0};
	return is_clean;
}

int lease_open_subject(const struct lease *lease)
{
	AUTO_CLOSE int subject = fd_open_exact(lease->path, O_PATH);
	struct stat status;

	if (subject < 0 || fstat(subject, &status) < 0)
		return -1;
	errno = ENOENT;
	return status.st_ino == lease->inode ? fd_take(&subject) : -1;
}

enum undo_result lease_undo_failure(void)
{
	return error_may_pass(errno) ? UNDO_LATER : UNDO_DONE;
}
