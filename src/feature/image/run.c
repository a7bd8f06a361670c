/*
 * A run's directory, with its overlay and a record of its writable shares. The launcher holds its
 * lock, and whoever finds that free does the work at exit.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/program.h"
#include "base/whole_file.h"
#include "feature/image/parts.h"
#include "ops/directory.h"
#include "plan/tree.h"
#include "probe/probe.h"
#include "run/launcher.h"
#include "store/prune.h"

#define RECORD "shares.json"

enum {
	RECORD_VERSION = 1,
	PATIENCE_MS = 1000,
};

struct image_run {
	struct arena arena;
	const char *path; /* NULL until it is made. */
	int64_t since;
	LIST(int) locks;
};

DECLARE_PART(launcher, image_run);

static int make(int directory, const char *name, mode_t mode)
{
	if ((S_ISDIR(mode) ? mkdirat(directory, name, mode) : mknodat(directory, name, mode, 0)) <
		    0 &&
	    errno != EEXIST)
		return -1;
	return fchmodat(directory, name, mode & ALLPERMS, 0);
}

/* It lies beneath each image, with what a system needs, and with the usual places of mounts. */
static int make_base(struct arena *arena, const struct image_store *store, uid_t caller)
{
	const text_list open_ones = text_split(
		arena,
		arena_format(
			arena,
			"dev etc proc run run/user run/user/%u sys sys/devices sys/devices/system var",
			caller),
		" ");
	const char *path = path_join(arena, store->path, "base");

	if (access(path_join(arena, path, "etc/hosts"), F_OK) == 0)
		return 0;

	AUTO_CLOSE int base =
		make(AT_FDCWD, path, S_IFDIR | 0755) < 0 ? -1 : fd_open_exact(path, O_PATH);

	LIST_EACH(name, open_ones)
		if (make(base, *name, S_IFDIR | 0755) < 0)
			return -1;
	return make(base, "root", S_IFDIR | 0700) < 0 || make(base, "tmp", S_IFDIR | 01777) < 0 ||
			       make(base, "var/tmp", S_IFDIR | 01777) < 0
		       ? -1
		       : make(base, "etc/hosts", S_IFREG | 0644);
}

static void add_share(cJSON *shares, const struct mount_op *op, const char *path)
{
	cJSON *share = json_append_object(shares);

	json_add_text(share, "path", path);
	json_add_amount(share, "uid", op->bind.id_mapped ? op->bind.owner : 0);
	json_add_amount(share, "gid", op->bind.id_mapped ? op->bind.group : 0);
}

static int write_record(const struct launcher *launcher, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const struct image_run *run = image_run(launcher);
	AUTO_JSON cJSON *record = cJSON_CreateObject();
	cJSON *shares = cJSON_AddArrayToObject(record, "shares");

	LIST_EACH(op, launcher->plan->spec.mounts)
		if (mount_is_stage(op) || (tree_writes_host(op) && !op->bind.devices))
			add_share(shares, op,
				  mount_is_stage(op) ? op->bind.layers : op->bind.source);
	if (!shares->child)
		return 0;
	json_add_amount(record, "version", RECORD_VERSION);
	json_add_amount(record, "since", run->since);

	const char *text = json_line(&arena, record);

	return whole_file_write(&(struct whole_file){.directory = AT_FDCWD,
						     .path = path_join(&arena, run->path, RECORD),
						     .draft = path_join(&arena, run->path, "draft"),
						     .mode = 0600},
				text, strlen(text)) < 0
		       ? error_errno(err, "cannot write to %s", run->path)
		       : 0;
}

/* While ALL is locked, no one takes a new directory for one that was left. */
static int make_locked(const char *all, const char *path)
{
	AUTO_CLOSE int parent = fd_open_exact(all, O_RDONLY | O_DIRECTORY);

	if (parent < 0 || flock(parent, LOCK_SH) < 0 || mkdirat(parent, path_name(path), 0700) < 0)
		return -1;

	AUTO_CLOSE int own = fd_open_exact(path, O_RDONLY | O_DIRECTORY);

	if (own < 0 || flock(own, LOCK_EX) < 0 || make(own, "upper", S_IFDIR | 0755) < 0 ||
	    make(own, "work", S_IFDIR | 0700) < 0)
		return -1;
	return fd_take(&own);
}

int image_start(struct launcher *launcher, struct error *err)
{
	const struct image_facts *facts = image_facts(&launcher->launch->facts);
	struct image_run *run = image_run_to_fill(launcher);

	LIST_EACH(layer, facts->image.layers) {
		LIST_ADD(&run->arena, run->locks, image_store_hold(&facts->store, *layer));
		if (run->locks.items[run->locks.count - 1] < 0) {
			error_errno(err, "cannot use the layer %s", *layer);
			return error_classify(err, ERROR_HOST_CHANGED);
		}
	}
	TRY(host_join(&launcher->host, err));
	TRY(directory_make(facts->store.runs, err));
	if (make_base(&run->arena, &facts->store, launcher->launch->facts.caller.uid) < 0)
		return error_errno(err, "cannot write to %s", facts->store.path);
	/* Files are stamped by a clock that lags a little. */
	run->since = time(NULL) - 1;
	run->path = path_join(&run->arena, facts->store.runs, launcher->plan->id);
	LIST_ADD(&run->arena, run->locks, make_locked(facts->store.runs, run->path));
	if (run->locks.items[run->locks.count - 1] < 0)
		return error_errno(err, "cannot make %s", run->path);
	return write_record(launcher, err);
}

void image_follow_grant(struct launcher *launcher)
{
	struct error err;

	if (write_record(launcher, &err) < 0)
		report_say(launcher->report, RUN_WARNING, err.text);
}

static int hand_back(const char *path, bool is_roots, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_JSON cJSON *record = NULL;
	const cJSON *entry = NULL;
	struct lent_share share = {.is_roots = is_roots};
	int result = 0;

	if (json_read(path_join(&arena, path, RECORD), &record, err) < 0)
		return err->code == ENOENT || err->code == EINVAL ? 0 : -err->code;
	if (json_get_number(record, "version") != RECORD_VERSION)
		return error_set(err, ENOTSUP, "%s is of another version of fortify", path);
	share.since = json_get_number(record, "since");
	cJSON_ArrayForEach(entry, cJSON_GetObjectItemCaseSensitive(record, "shares")) {
		share.owner = (struct id_pair){.uid = (uid_t)json_get_number(entry, "uid"),
					       .gid = (gid_t)json_get_number(entry, "gid")};
		TRY(json_get_text(&arena, entry, "path", &share.path, err));
		if (share.path && owners_hand_back(&share, err) < 0)
			result = -err->code;
	}
	return result;
}

static int remove_run(const void *path, struct error *err)
{
	TRY(prune_tree(path, &(text_list){0}, err));
	return rmdir(path) < 0 ? error_errno(err, "cannot remove %s", (const char *)path) : 0;
}

struct ending {
	const char *path;
	bool is_roots;
};

static int end_as_owner(const void *self, struct error *err)
{
	const struct ending *ending = self;
	struct error second;
	const int result = hand_back(ending->path, ending->is_roots, err);

	return remove_run(ending->path, result < 0 ? &second : err) < 0 ? -err->code : result;
}

/* Taking the other IDs costs more than a short run does, and most of those have not used them. */
static int end_run(const struct image_store *store, const char *path, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const struct ending ending = {.path = path, .is_roots = !store->ids.uid_map};

	if (access(path_join(&arena, path, RECORD), F_OK) < 0 && remove_run(path, err) == 0)
		return 0;
	return owners_call(store, end_as_owner, &ending, err);
}

void image_stop(struct launcher *launcher)
{
	const struct facts *facts = &launcher->launch->facts;
	struct image_run *run = image_run_to_fill(launcher);
	struct error err;

	if (run->path && access(run->path, F_OK) == 0 &&
	    end_run(&image_facts(facts)->store, run->path, &err) < 0)
		report_say(launcher->report, RUN_WARNING, err.text);
	LIST_EACH(lock, run->locks)
		fd_close(lock);
	arena_free(&run->arena);
}

/* Returns the descriptor that holds its lock, or -1. */
static int claim_left(const char *all, const char *path)
{
	AUTO_CLOSE int parent = fd_open_exact(all, O_RDONLY | O_DIRECTORY);
	AUTO_CLOSE int own = parent < 0 || fd_lock(parent, LOCK_EX, PATIENCE_MS) < 0
				     ? -1
				     : fd_open_exact(path, O_RDONLY | O_DIRECTORY);

	return own < 0 || flock(own, LOCK_EX | LOCK_NB) < 0 || access(path, F_OK) < 0
		       ? -1
		       : fd_take(&own);
}

void images_recover(struct arena *arena, text_list *lines)
{
	AUTO_FACTS struct facts facts = {0};

	probe_caller(&(struct policy){0}, &facts);
	if (access(image_stores_path(&facts), F_OK) < 0)
		return;

	const struct image_store store = image_store_locate(&facts);
	const text_list names = fd_list_directory(arena, AT_FDCWD, store.runs, "");

	LIST_EACH(name, names) {
		const char *path = path_join(arena, store.runs, *name);
		AUTO_CLOSE int lock = claim_left(store.runs, path);
		struct error err;

		if (lock >= 0 && end_run(&store, path, &err) < 0)
			LIST_ADD(arena, *lines, arena_text(arena, err.text));
	}
}
