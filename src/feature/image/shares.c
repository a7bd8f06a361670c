/*
 * What an image's other users come to own in a writable share goes to the share's owner at exit.
 * Other sandboxes and containers have the same IDs, so this spares what may be theirs.
 *
 * Packages need setuid files in the image, and a filter cannot tell those from a share's. So the
 * same walk takes such bits off what the run has changed.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/json.h"
#include "base/tree_walk.h"
#include "base/whole_file.h"
#include "feature/image/parts.h"
#include "plan/tree.h"

enum {
	RECORD_VERSION = 1
};

struct share {
	const char *path;
	struct id_pair owner; /* As a process sees it after owners_join(). */
	int64_t since;	      /* In seconds since 1970. */
	int64_t setuid_since; /* The same in milliseconds. Not positive if the bits may stay. */
	text_list spared;     /* Directories. */
	id_t first;	      /* Of the image's other IDs. */
};

static bool is_images(id_t first, id_t id)
{
	return id >= first && id - first < ID_RANGE_COUNT;
}

static int64_t milliseconds_of(struct timespec time)
{
	return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

/* No file that changes later has an earlier stamp. */
static int64_t earliest_stamp(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME_COARSE, &now);
	return milliseconds_of(now);
}

/* Such as a container's volume. */
static text_list list_foreign(struct arena *arena, const struct image_store *store, const char *top)
{
	AUTO_FTS FTS *walk = tree_walk_open(top, FTS_NOCHDIR | FTS_NOSTAT);
	text_list paths = {0};
	struct stat status;

	for (FTSENT *entry; walk && (entry = fts_read(walk));) {
		if (entry->fts_info != FTS_D || lstat(entry->fts_path, &status) < 0 ||
		    !is_images(store->first_uid, status.st_uid))
			continue;
		LIST_ADD(arena, paths, arena_text(arena, entry->fts_path));
		fts_set(walk, entry, FTS_SKIP);
	}
	return paths;
}

static const char *path_of(const cJSON *share)
{
	const char *path = json_peek_text(share, "path");

	return path ? path : "/dev/null";
}

static cJSON *shares_of(const cJSON *record)
{
	return cJSON_GetObjectItemCaseSensitive(record, "shares");
}

static bool is_recorded(const cJSON *record, const char *path, uid_t owner)
{
	const cJSON *share = NULL;

	cJSON_ArrayForEach(share, shares_of(record))
		if (path_beneath(path, path_of(share)) && json_get_number(share, "uid") == owner)
			return true;
	return false;
}

static int write_record(const char *run, const cJSON *record, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const char *text = json_line(&arena, record);
	const struct whole_file file = {.directory = AT_FDCWD,
					.path = path_join(&arena, run, SHARES_RECORD),
					.draft = path_join(&arena, run, "draft"),
					.mode = 0600};

	return whole_file_save(&file, text, strlen(text), err);
}

/* One that is absent, or that a crash has cut short, has no share. */
static int read_record(const char *run, cJSON **record, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};

	if (json_read(path_join(&arena, run, SHARES_RECORD), record, err) == 0)
		return json_get_number(*record, "version") == RECORD_VERSION
			       ? 0
			       : error_set(err, ENOTSUP, "%s is of another version of fortify",
					   run);
	if (err->code != ENOENT && err->code != EINVAL)
		return -err->code;
	*record = cJSON_CreateObject();
	json_add_amount(*record, "version", RECORD_VERSION);
	cJSON_AddArrayToObject(*record, "shares");
	return 0;
}

int shares_record(const struct image_facts *facts, const char *run, const mount_list *ops,
		  bool may_walk, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_JSON cJSON *record = NULL;

	TRY(read_record(run, &record, err));
	LIST_EACH(op, *ops) {
		const bool is_own = mount_is_stage(op) || mount_is_rescued(op);

		if (!is_own && (!tree_writes_host(op) || op->bind.devices))
			continue;

		const char *path = mount_is_stage(op) ? op->bind.layers : op->bind.source;
		const uid_t owner = op->bind.id_mapped ? op->bind.owner : 0;

		if (!is_own && is_recorded(record, path, owner))
			continue;

		cJSON *share = json_append_object(shares_of(record));
		const text_list spared = may_walk && !is_own
						 ? list_foreign(&arena, &facts->store, path)
						 : (text_list){0};

		json_add_text(share, "path", path);
		json_add_amount(share, "uid", owner);
		json_add_amount(share, "gid", op->bind.id_mapped ? op->bind.group : 0);
		/* Files are stamped by a clock that lags a little. */
		json_add_amount(share, "since", time(NULL) - 1);
		if (!facts->keeps_setuid)
			json_add_amount(share, "setuid_since", earliest_stamp());
		json_add_texts(share, "spared", &spared);
		cJSON_AddBoolToObject(share, "own", is_own);
	}
	return cJSON_GetArraySize(shares_of(record)) > 0 ? write_record(run, record, err) : 0;
}

void shares_list(struct arena *arena, const char *run, text_list *paths)
{
	AUTO_JSON cJSON *record = NULL;
	const cJSON *share = NULL;
	struct error ignored;

	if (read_record(run, &record, &ignored) == 0)
		cJSON_ArrayForEach(share, shares_of(record))
			LIST_ADD(arena, *paths, arena_text(arena, path_of(share)));
}

static bool has_new_setuid(const struct share *share, const struct stat *status)
{
	const mode_t mode = status->st_mode;

	return S_ISREG(mode) && (mode & S_ISUID || (mode & S_ISGID && mode & S_IXGRP)) &&
	       share->setuid_since > 0 && milliseconds_of(status->st_ctim) >= share->setuid_since;
}

static bool has_new_owner(const struct share *share, const struct stat *status)
{
	return status->st_ctim.tv_sec >= share->since &&
	       (is_images(share->first, status->st_uid) || is_images(share->first, status->st_gid));
}

static bool is_due(const struct share *share, const struct stat *status)
{
	return has_new_owner(share, status) || has_new_setuid(share, status);
}

/*
 * Another sandbox may be using the share, so the file is judged again once it is open. An ID that
 * is not ours looks like nobody's, and the kernel then refuses. Every chown takes the setuid and
 * setgid bits off, even one that names no ID.
 */
static int hand_back_file(const struct share *share, const char *path)
{
	AUTO_CLOSE int file = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	struct stat status;

	if (file < 0 || fstat(file, &status) < 0)
		return errno == ENOENT ? 0 : -1;
	if (!is_due(share, &status))
		return 0;

	const uid_t uid = is_images(share->first, status.st_uid) ? share->owner.uid : (uid_t)-1;
	const gid_t gid = is_images(share->first, status.st_gid) ? share->owner.gid : (gid_t)-1;

	return fchownat(file, "", uid, gid, AT_EMPTY_PATH) == 0 || errno == EPERM ||
			       errno == EOVERFLOW
		       ? 0
		       : -1;
}

static int hand_back(const struct share *share, struct error *err)
{
	AUTO_FTS FTS *walk = tree_walk_open(share->path, 0);
	int result = walk ? 0 : error_errno(err, "cannot read %s", share->path);

	for (FTSENT *entry; walk && (entry = fts_read(walk));) {
		if (entry->fts_info == FTS_NS && entry->fts_level == FTS_ROOTLEVEL)
			result = error_set(
				err, ENOENT,
				"%s has gone; if it was moved, the image's users may still own files in it",
				share->path);
		else if (tree_walk_has_failed(entry) && errno != EACCES)
			result = error_errno(err, "cannot read %s", entry->fts_path);
		else if (entry->fts_info == FTS_D && text_search(&share->spared, entry->fts_path))
			fts_set(walk, entry, FTS_SKIP);
		else if (entry->fts_info != FTS_DP && entry->fts_info != FTS_NS &&
			 is_due(share, entry->fts_statp) &&
			 hand_back_file(share, entry->fts_accpath) < 0)
			result = error_errno(err, "cannot give you %s", entry->fts_path);
		else if (entry->fts_info == FTS_F && result == 0 &&
			 has_new_setuid(share, entry->fts_statp))
			result = error_set(
				err, EPERM,
				"took the setuid and setgid bits off %s, and off any like it; to keep them, add --allow-setuid",
				entry->fts_path);
	}
	if (walk && errno && result == 0)
		result = error_errno(err, "cannot read %s", share->path);
	return result;
}

static bool is_in_use(const cJSON *share, const text_list *used)
{
	LIST_EACH(path, *used)
		if (path_beneath(*path, path_of(share)) || path_beneath(path_of(share), *path))
			return !cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(share, "own"));
	return false;
}

int shares_hand_back(const struct image_store *store, const char *run, const text_list *used,
		     struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_JSON cJSON *record = NULL;
	int result = 0;

	TRY(read_record(run, &record, err));
	for (cJSON *next, *entry = cJSON_GetArrayItem(shares_of(record), 0); entry; entry = next) {
		struct share share = {.path = path_of(entry),
				      .owner = {.uid = (uid_t)json_get_number(entry, "uid"),
						.gid = (gid_t)json_get_number(entry, "gid")},
				      .since = json_get_number(entry, "since"),
				      .setuid_since = json_get_number(entry, "setuid_since"),
				      .first = store->ids.uid_map ? 1 : ID_RANGE_BASE};

		next = entry->next;
		if (is_in_use(entry, used))
			continue;
		TRY(json_get_texts(&arena, entry, "spared", &share.spared, err));
		LIST_ADD(&arena, share.spared, path_parent(&arena, store->path));
		text_sort(&share.spared);
		if (hand_back(&share, err) < 0)
			result = -err->code;
		cJSON_Delete(cJSON_DetachItemViaPointer(shares_of(record), entry));
	}
	if (cJSON_GetArraySize(shares_of(record)) > 0)
		return result < 0 ? result : write_record(run, record, err);
	unlink(path_join(&arena, run, SHARES_RECORD));
	return result;
}
