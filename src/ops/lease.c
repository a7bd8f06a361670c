#include "ops/lease.h"

#include <cJSON.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/text.h"
#include "ops/store.h"
#include "ops/x11.h"
#include "policy/json.h"

#define PREFIX "lease-"

enum {
	FORMAT_VERSION = 1,
	LARGEST_RECORD = 1 << 16,
};

static const struct {
	const char *name;
	bool (*undo)(const struct lease *lease);
} kinds[LEASE_KINDS] = {
	[LEASE_ACL_ENTRY] = {"acl-entry", lease_undo_acl},
	[LEASE_ACL_MASK] = {"acl-mask", lease_undo_acl},
	[LEASE_X11_USER] = {"x11-user", lease_undo_x11},
	[LEASE_PORTAL_INSTANCE] = {"portal-instance", lease_undo_directory},
	[LEASE_DIRECTORY] = {"directory", lease_undo_directory},
	[LEASE_PLACEHOLDER] = {"placeholder", lease_undo_placeholder},
};

static int write_record(struct arena *arena, int record, const struct lease *lease)
{
	AUTO_JSON cJSON *object = cJSON_CreateObject();

	cJSON_AddNumberToObject(object, "version", FORMAT_VERSION);
	cJSON_AddStringToObject(object, "kind", kinds[lease->kind].name);
	cJSON_AddStringToObject(object, "path", lease->path);
	/* A JSON number cannot hold all 64 bits. */
	cJSON_AddStringToObject(object, "inode",
				arena_format(arena, "%ju", (uintmax_t)lease->inode));
	cJSON_AddNumberToObject(object, "uid", lease->uid);
	cJSON_AddNumberToObject(object, "earlier", lease->earlier);
	cJSON_AddNumberToObject(object, "granted", lease->granted);
	cJSON_AddNumberToObject(object, "display", lease->display);
	cJSON_AddStringToObject(object, "authority", lease->authority ? lease->authority : "");

	char *text = cJSON_PrintUnformatted(object);
	int result = text ? fd_write_all(record, text, strlen(text)) : -1;

	cJSON_free(text);
	return result;
}

static double number_in(const cJSON *object, const char *key)
{
	const cJSON *value = cJSON_GetObjectItemCaseSensitive(object, key);

	return cJSON_IsNumber(value) ? value->valuedouble : 0;
}

struct orphan {
	const char *name;
	struct lease lease; /* No path if the record was never finished, nor the change made. */
};

/* Returns false for the record of another version, which is for that version to undo. */
static bool read_record(struct arena *arena, int record, struct lease *lease)
{
	size_t size = 0;
	const char *text = fd_read_all(arena, record, LARGEST_RECORD, &size);
	AUTO_JSON cJSON *object = NULL;
	const char *kind = NULL;
	const char *inode = "";
	struct error ignored;

	if (!text || json_parse(text, size, &object, &ignored) < 0)
		return text != NULL;
	*lease = (struct lease){.uid = (uid_t)number_in(object, "uid"),
				.earlier = (int)number_in(object, "earlier"),
				.granted = (int)number_in(object, "granted"),
				.display = (int)number_in(object, "display"),
				.authority = ""};
	json_get_text(arena, object, "kind", &kind, &ignored);
	json_get_text(arena, object, "path", &lease->path, &ignored);
	json_get_text(arena, object, "inode", &inode, &ignored);
	json_get_text(arena, object, "authority", &lease->authority, &ignored);
	lease->inode = strtoull(inode, NULL, 10);
	while (lease->kind < LEASE_KINDS && !text_equal(kinds[lease->kind].name, kind))
		lease->kind++;
	return number_in(object, "version") == FORMAT_VERSION && lease->kind < LEASE_KINDS;
}

/* Within a kind, what lies beneath a directory goes before it. */
static int compare_orphans(const void *left_orphan, const void *right_orphan)
{
	const struct lease *left = &((const struct orphan *)left_orphan)->lease;
	const struct lease *right = &((const struct orphan *)right_orphan)->lease;

	if (left->kind != right->kind)
		return (int)left->kind - (int)right->kind;
	return strcmp(right->path ? right->path : "", left->path ? left->path : "");
}

/* The store is locked, so no one can take a lease between the look at it and its end. */
static void undo_orphans(int store)
{
	AUTO_ARENA struct arena arena = {0};
	text_list names = fd_list_directory(&arena, store, ".", PREFIX);
	LIST(struct orphan) orphans = {0};

	LIST_EACH(name, names) {
		AUTO_CLOSE int record =
			openat(store, *name, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
		struct orphan orphan = {*name};

		if (record >= 0 && flock(record, LOCK_EX | LOCK_NB) == 0 &&
		    read_record(&arena, record, &orphan.lease))
			LIST_ADD(&arena, orphans, orphan);
	}
	if (orphans.count)
		qsort(orphans.items, orphans.count, sizeof(*orphans.items), compare_orphans);
	LIST_EACH(orphan, orphans)
		if (!orphan->lease.path || kinds[orphan->lease.kind].undo(&orphan->lease))
			unlinkat(store, orphan->name, 0);
}

void leases_sweep(void)
{
	AUTO_CLOSE int store = -1;
	struct error ignored;

	if (store_open(false, &store, &ignored) == 0 && flock(store, LOCK_EX | LOCK_NB) == 0)
		undo_orphans(store);
}

/* FNV-1a: a path does not fit into a file's name. */
static uint64_t digest(const char *path)
{
	uint64_t hash = 0xcbf29ce484222325;

	for (; *path; path++)
		hash = (hash ^ (unsigned char)*path) * 0x100000001b3;
	return hash;
}

static const char *record_name(struct arena *arena, const struct lease *lease,
			       const struct stat *subject)
{
	return arena_format(arena, PREFIX "%s-%jx-%ju-%u", kinds[lease->kind].name,
			    (uintmax_t)(subject ? subject->st_dev : digest(lease->path)),
			    (uintmax_t)(subject ? subject->st_ino : 0), lease->uid);
}

bool leases_exist(struct leases *leases, const struct lease *lease, const struct stat *subject)
{
	return faccessat(leases->store, record_name(&leases->arena, lease, subject), F_OK, 0) == 0;
}

int leases_hold(struct leases *leases, const struct lease *lease, const struct stat *subject,
		struct error *err)
{
	const char *name = record_name(&leases->arena, lease, subject);
	AUTO_CLOSE int record =
		openat(leases->store, name, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
	/* An ACL on a directory must not outlast its record in a crash. */
	bool lasts = subject && S_ISDIR(subject->st_mode);

	void *mapping = record < 0 ? MAP_FAILED : mmap(NULL, 1, PROT_NONE, MAP_SHARED, record, 0);

	if (mapping != MAP_FAILED)
		LIST_ADD(&leases->arena, leases->records, mapping);
	if (mapping == MAP_FAILED || madvise(mapping, 1, MADV_DONTFORK) < 0 ||
	    flock(record, LOCK_SH) < 0)
		return error_errno(err, "cannot hold a lease in %s", store_path(&leases->arena));
	if (lseek(record, 0, SEEK_END) > 0)
		return 0;
	if (write_record(&leases->arena, record, lease) < 0 ||
	    (lasts && (fsync(record) < 0 || fsync(leases->store) < 0)))
		return error_errno(err, "cannot record a lease in %s", store_path(&leases->arena));
	return 0;
}

int leases_take(struct leases *leases, const struct plan *plan, const struct host_op *op,
		struct error *err)
{
	if (!leases->is_open) {
		/* Without a store, what is there can be no one's placeholder. */
		if (store_open(true, &leases->store, err) < 0)
			return op->is_there ? 0 : -err->code;
		leases->is_open = true;
		if (flock(leases->store, LOCK_EX) < 0)
			return error_errno(err, "cannot lock %s", store_path(&leases->arena));
		undo_orphans(leases->store);
	}
	if (op->kind == HOST_PLACEHOLDER)
		return lease_take_placeholder(leases, op, err);
	if (op->kind == HOST_ACL)
		return lease_take_acl(leases, op, &plan->ids, err);
	if (op->kind == HOST_X11_USER)
		return lease_take_x11(leases, op, plan->ids.host_uid, err);
	return lease_take_portal(leases, op, err);
}

void leases_settle(struct leases *leases)
{
	if (leases->is_open)
		flock(leases->store, LOCK_UN);
}

void leases_release(struct leases *leases)
{
	if (!leases->is_open)
		return;
	flock(leases->store, LOCK_EX);
	LIST_EACH(record, leases->records)
		munmap(*record, 1);
	undo_orphans(leases->store);
	x11_disconnect(&leases->x11);
	fd_close(&leases->store);
	arena_free(&leases->arena);
	*leases = (struct leases){0};
}

int lease_open_subject(const struct lease *lease)
{
	AUTO_CLOSE int subject = fd_open_exact(lease->path, O_PATH);
	struct stat status;

	if (subject < 0 || fstat(subject, &status) < 0 || status.st_ino != lease->inode)
		return -1;
	return fd_take(&subject);
}
