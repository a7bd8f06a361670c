/*
 * What is kept on the disk. Each checkout has a store, named after a digest of its top, with its
 * latest inventory. Each run has a record in "running", and its first inventory in that store.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/statfs.h>
#include <time.h>
#include <unistd.h>

#include "base/codec.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/stall.h"
#include "base/state_names.h"
#include "base/text.h"
#include "feature/checkout/run.h"
#include "feature/state/state.h"
#include "ops/directory.h"
#include "store/prune.h"

#define CACHE "files"
#define FIRST "before-"
#define RUNNING "running"
#define EXPIRED "expired" /* Its time is that of the last look for old stores. */

enum {
	RECORD_VERSION = 2,
	DIRECTORIES_WORTH_A_CACHE = 100,
	DAY = 24 * 60 * 60,
	RETRY_DAYS = 7,
	STORE_DAYS = 30,
};

const char *checkouts_directory(struct facts *facts)
{
	return path_join(&facts->arena, probe_states(facts).path, STATE_CHECKOUTS);
}

const char *checkout_store_path(struct arena *arena, const char *all, const char *top)
{
	return arena_format(arena, "%s/%016" PRIx64, all, text_digest(top));
}

const char *checkout_cache(const struct checkout *checkout)
{
	return path_join(checkout->arena, checkout->store, CACHE);
}

static const char *first_inventory(const struct checkout *checkout)
{
	return arena_format(checkout->arena, "%s/" FIRST "%s", checkout->store, checkout->run.id);
}

static const char *record_path(const struct checkout *checkout, const char *prefix)
{
	return arena_format(checkout->arena, "%s/" RUNNING "/%s%s", checkout->all, prefix,
			    checkout->run.id);
}

/* A launcher that was killed early may have left one without a record. */
static text_list list_firsts(struct arena *arena, const char *store)
{
	const text_list names = fd_list_directory(arena, AT_FDCWD, store, FIRST);
	text_list paths = {0};

	LIST_EACH(name, names)
		if (access(arena_format(arena, "%s/../" RUNNING "/%s", store,
					text_after(*name, FIRST)),
			   F_OK) < 0 &&
		    errno == ENOENT)
			unlink(path_join(arena, store, *name));
		else
			LIST_ADD(arena, paths, path_join(arena, store, *name));
	return paths;
}

text_list checkout_list_inventories(const struct checkout *checkout)
{
	text_list paths = list_firsts(checkout->arena, checkout->store);

	LIST_ADD(checkout->arena, paths, checkout_cache(checkout));
	return paths;
}

bool checkout_is_in_use(const struct checkout *checkout)
{
	return list_firsts(checkout->arena, checkout->store).count > 0;
}

static bool is_removed(int fd)
{
	struct stat status;

	return fstat(fd, &status) == 0 && status.st_nlink == 0;
}

int checkout_lock(const struct checkout *checkout)
{
	for (;;) {
		AUTO_CLOSE int store = fd_open_exact(checkout->store, O_RDONLY | O_DIRECTORY);
		struct error err;

		if (store < 0 && errno != ENOENT)
			return -1;
		if (store < 0 && directory_make(checkout->store, &err) < 0)
			return errno = err.code, -1;
		if (store >= 0 && TEMP_FAILURE_RETRY(flock(store, LOCK_EX)) < 0)
			return -1;
		if (store >= 0 && !is_removed(store))
			return fd_take(&store);
	}
}

static void lay_out(struct codec *codec, void *value)
{
	struct run_record *run = value;
	uint32_t version = RECORD_VERSION;

	CODE(codec, version);
	codec->is_broken |= version != RECORD_VERSION;
	codec_text(codec, &run->id);
	codec_text(codec, &run->top);
	codec_text(codec, &run->scope);
	codec_text(codec, &run->git_directory);
	codec_text(codec, &run->worktree);
	codec_text(codec, &run->command);
	codec_text(codec, &run->undoes);
	codec_flag(codec, &run->disarms);
	CODE(codec, run->excludes);
	codec_texts(codec, &run->patterns);
	codec_texts(codec, &run->guarded);
	codec_flag(codec, &run->is_over);
	codec_texts(codec, &run->lines);
}

/* It is whole and locked before it has its name. */
static int create_record(const struct checkout *checkout, const struct run_record *run)
{
	const struct bytes bytes = codec_encode(checkout->arena, lay_out, run);
	const char *draft = record_path(checkout, ".");

	mkdir(path_parent(checkout->arena, draft), S_IRWXU);

	AUTO_CLOSE int file = fd_create_exact(draft, O_WRONLY | O_TRUNC, 0600);

	if (file >= 0 && flock(file, LOCK_EX) == 0 &&
	    fd_write_all(file, bytes.start, bytes.size) == 0 &&
	    rename(draft, record_path(checkout, "")) == 0)
		return fd_take(&file);
	unlink(draft);
	return -1;
}

void checkout_write_record(struct checkout *checkout)
{
	const char *cache = checkout_cache(checkout);
	const char *first = first_inventory(checkout);

	if (checkout->before.is_unsaved && inventory_save(&checkout->before, cache) < 0)
		return;

	const int record = link(cache, first) == 0 || inventory_save(&checkout->before, first) == 0
				   ? create_record(checkout, &checkout->run)
				   : -1;

	if (record < 0)
		unlink(first);
	else
		checkout->record = record;
}

static bool is_older(const char *path, int days)
{
	struct stat status;

	return lstat(path, &status) == 0 && time(NULL) - status.st_mtime > (time_t)days * DAY;
}

bool checkout_postpone(struct checkout *checkout)
{
	if (!checkout->record || is_older(record_path(checkout, ""), RETRY_DAYS))
		return false;
	fd_close_if_set(&checkout->record);
	checkout->record = 0;
	return true;
}

void checkout_remove_record(struct checkout *checkout)
{
	if (!checkout->record)
		return;
	unlink(record_path(checkout, ""));
	unlink(first_inventory(checkout));
	fd_close_if_set(&checkout->record);
	checkout->record = 0;
}

void checkout_keep(struct checkout *checkout, struct inventory *inventory)
{
	const text_list names = fd_list_directory(checkout->arena, AT_FDCWD, checkout->store, "");

	if (inventory->directories.count < DIRECTORIES_WORTH_A_CACHE &&
	    names.count == (text_find(&names, CACHE) ? 1 : 0)) {
		unlink(checkout_cache(checkout));
		rmdir(checkout->store);
	} else if (inventory->is_unsaved) {
		inventory_save(inventory, checkout_cache(checkout));
	}
}

void checkout_leave_lines(struct checkout *checkout, const text_list *lines)
{
	struct run_record run = checkout->run;

	run.is_over = true;
	LIST_EACH(line, *lines)
		LIST_ADD(checkout->arena, run.lines, *line);
	checkout_name_obeyed(checkout, &run.lines);
	if (run.lines.count == 0)
		return;

	int record = create_record(checkout, &run);

	fd_close(&record);
}

/* Returns false if a launcher holds it, or if it is not for this fortify to read. */
static bool take_over(struct checkout *checkout, const char *path)
{
	AUTO_CLOSE int file = fd_open_exact(path, O_RDONLY);
	const struct run_record *run = &checkout->run;
	struct error ignored;

	if (file < 0 || flock(file, LOCK_EX | LOCK_NB) < 0 || is_removed(file) ||
	    codec_read(checkout->arena, lay_out, file, &checkout->run, &ignored) < 0 ||
	    !text_equal(run->id, path_name(path)) || !run->top || !run->scope ||
	    !stall_is_absent(checkout->run.top))
		return false;
	checkout->store = checkout_store_path(checkout->arena, checkout->all, run->top);
	checkout->before = inventory_load(checkout->arena, first_inventory(checkout));
	checkout->record = fd_take(&file);
	return true;
}

void checkouts_each_left(struct arena *arena, const char *all,
			 void (*finish)(struct checkout *checkout, text_list *lines),
			 text_list *lines)
{
	const char *running = path_join(arena, all, RUNNING);
	const text_list names = fd_list_directory(arena, AT_FDCWD, running, "");

	LIST_EACH(name, names) {
		struct checkout checkout = {.arena = arena, .all = all};

		if (!take_over(&checkout, path_join(arena, running, *name)))
			continue;
		finish(&checkout, lines);
		checkout_remove_record(&checkout);
	}
}

static void expire(struct arena *arena, const char *path)
{
	AUTO_CLOSE int store = fd_open_exact(path, O_RDONLY | O_DIRECTORY);
	struct error ignored;

	if (store < 0 || flock(store, LOCK_EX | LOCK_NB) < 0 || !is_older(path, STORE_DAYS) ||
	    list_firsts(arena, path).count > 0)
		return;
	prune_remove(path, &ignored);
}

void checkouts_expire(const char *all)
{
	AUTO_ARENA struct arena arena = {0};
	const char *mark = path_join(&arena, all, EXPIRED);

	if (access(mark, F_OK) == 0 && !is_older(mark, 1))
		return;

	const text_list names = fd_list_directory(&arena, AT_FDCWD, all, "");
	AUTO_CLOSE int file = fd_create_exact(mark, O_WRONLY, 0600);

	futimens(file, NULL);
	LIST_EACH(name, names)
		if (!text_equal(*name, RUNNING))
			expire(&arena, path_join(&arena, all, *name));
}
