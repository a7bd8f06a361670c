/*
 * A run's directory, with its overlay and a record of its writable shares. The launcher holds its
 * lock, and whoever finds that free does the work at exit.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "feature/image/parts.h"
#include "ops/directory.h"
#include "probe/probe.h"
#include "run/launcher.h"
#include "store/prune.h"

enum {
	PATIENCE_MS = 60000
};

struct image_run {
	struct arena arena;
	const char *path; /* NULL until it is made. */
	int lock;	  /* Of that. */
	LIST(int) layers;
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

/* Runs begin under the shared lock, and end under the exclusive one. */
static int lock_runs(const struct image_store *store, int operation, struct error *err)
{
	AUTO_CLOSE int runs = fd_open_exact(store->runs, O_RDONLY | O_DIRECTORY);

	return runs < 0 || fd_lock(runs, operation, PATIENCE_MS) < 0
		       ? error_errno(err, "cannot lock %s", store->runs)
		       : fd_take(&runs);
}

static int make_run(struct launcher *launcher, const struct image_store *store, struct error *err)
{
	struct image_run *run = image_run_to_fill(launcher);

	TRY(directory_make(store->runs, err));

	AUTO_CLOSE int runs = lock_runs(store, LOCK_SH, err);
	const char *path = path_join(&run->arena, store->runs, launcher->plan->id);

	TRY(runs);
	if (make_base(&run->arena, store, launcher->launch->facts.caller.uid) < 0 ||
	    mkdir(path, 0700) < 0) {
		error_errno(err, "cannot write to %s", store->path);
		return error_remedy(err, "set XDG_CACHE_HOME to a directory with room");
	}
	run->path = path;
	run->lock = fd_open_exact(path, O_RDONLY | O_DIRECTORY);
	if (run->lock < 0 || flock(run->lock, LOCK_EX) < 0 ||
	    make(run->lock, "upper", S_IFDIR | 0755) < 0 ||
	    make(run->lock, "work", S_IFDIR | 0700) < 0)
		return error_errno(err, "cannot make %s", path);
	return shares_record(image_facts(&launcher->launch->facts), path,
			     &launcher->plan->spec.mounts, true, err);
}

int image_start(struct launcher *launcher, struct error *err)
{
	const struct image_facts *facts = image_facts(&launcher->launch->facts);
	struct image_run *run = image_run_to_fill(launcher);

	LIST_EACH(layer, facts->image.layers) {
		const int lock = image_store_hold(&facts->store, *layer);

		if (lock < 0) {
			error_errno(err, "cannot use the layer %s", *layer);
			return error_classify(err, ERROR_HOST_CHANGED);
		}
		LIST_ADD(&run->arena, run->layers, lock);
	}
	TRY(host_join(&launcher->host, err));
	return make_run(launcher, &facts->store, err);
}

void image_follow_grant(struct launcher *launcher)
{
	struct error err;

	if (shares_record(image_facts(&launcher->launch->facts), image_run(launcher)->path,
			  &launcher->plan->spec.mounts, false, &err) < 0)
		report_say(launcher->report, RUN_WARNING, err.text);
}

/* All but a record that is still needed. */
static int remove_run(const char *path, struct error *err)
{
	TRY(prune_tree(path, &(text_list){.items = (const char *[]){SHARES_RECORD}, .count = 1},
		       err));
	return rmdir(path) < 0 && errno != ENOTEMPTY ? error_errno(err, "cannot remove %s", path)
						     : 0;
}

/* A share that another run still has is left to the last of them. */
static int end_free_runs(const void *self, struct error *err)
{
	const struct image_store *store = self;
	struct arena *arena = store->arena;
	AUTO_CLOSE int runs = lock_runs(store, LOCK_EX, err);
	const text_list names = fd_list_directory(arena, runs, ".", "");
	text_list ended = {0};
	text_list used = {0};
	int result = 0;

	TRY(runs);
	if (errno)
		return error_errno(err, "cannot list %s", store->runs);
	LIST_EACH(name, names) {
		const char *path = path_join(arena, store->runs, *name);
		AUTO_CLOSE int run = fd_open_exact(path, O_RDONLY | O_DIRECTORY);

		if (run >= 0 && flock(run, LOCK_EX | LOCK_NB) == 0)
			LIST_ADD(arena, ended, path);
		else
			shares_list(arena, path, &used);
	}
	LIST_EACH(path, ended) {
		if (shares_hand_back(store, *path, &used, err) < 0)
			result = -err->code;
		if (remove_run(*path, err) < 0)
			result = -err->code;
	}
	return result;
}

/* Taking the other IDs costs more than a short run does, and most of those have not used them. */
void image_stop(struct launcher *launcher)
{
	const struct image_store *store = &image_facts(&launcher->launch->facts)->store;
	struct image_run *run = image_run_to_fill(launcher);
	struct error err;

	if (run->path) {
		remove_run(run->path, &err);
		/* Helpers may still have a copy of the descriptor. */
		flock(run->lock, LOCK_UN);
		fd_close(&run->lock);
	}
	if (run->path && access(run->path, F_OK) == 0 &&
	    owners_call(store, end_free_runs, store, &err) < 0)
		report_say(launcher->report, RUN_WARNING, err.text);
	if (run->path && access(run->path, F_OK) == 0)
		launcher->host.is_unclean = true;
	LIST_EACH(layer, run->layers)
		fd_close(layer);
	arena_free(&run->arena);
}

void images_recover(struct arena *arena, text_list *lines)
{
	AUTO_FACTS struct facts facts = {0};
	struct error err;

	probe_caller(&(struct policy){0}, &facts);
	if (images_directory(&facts).error)
		return;

	const struct image_store store = image_store_locate(&facts);

	if (fd_list_directory(arena, AT_FDCWD, store.runs, "").count > 0 &&
	    owners_call(&store, end_free_runs, &store, &err) < 0)
		LIST_ADD(arena, *lines, arena_text(arena, err.text));
}
