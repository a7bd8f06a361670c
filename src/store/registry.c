#include "store/registry.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/json.h"
#include "base/sort.h"
#include "base/text.h"
#include "store/registry_files.h"
#include "store/store.h"
#include "version.h"

enum {
	LARGEST_RECORD = 64 << 20,
	SWEEP_PATIENCE_MS = 50,
};

struct file_name registry_file_name(const char *stem, const char *suffix)
{
	struct file_name name;

	snprintf(name.text, sizeof(name.text), "%s%s", stem, suffix);
	return name;
}

const char *registry_path(struct arena *arena, const char *stem, const char *suffix)
{
	return arena_format(arena, "%s/" REGISTRY_DIRECTORY "/%s%s", store_path(arena), stem,
			    suffix);
}

const char *registry_socket(struct arena *arena, const char *id)
{
	return registry_path(arena, id, ".socket");
}

/* Returns -1 unless it is alive. Its own launcher must not call this: any close drops the lock. */
static int open_living(int directory, const char *name, pid_t *holder)
{
	AUTO_CLOSE int record =
		openat(directory, name, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
	struct flock lock = {.l_type = F_RDLCK};

	if (record < 0 || fcntl(record, F_GETLK, &lock) < 0)
		return -1;
	if (holder)
		*holder = lock.l_pid;
	errno = ENOENT;
	return lock.l_type == F_UNLCK ? -1 : fd_take(&record);
}

bool registry_is_dead(int directory, const char *name)
{
	AUTO_CLOSE int record = open_living(directory, name, NULL);

	return record < 0 && errno == ENOENT;
}

int registry_open(int store)
{
	return openat(store, REGISTRY_DIRECTORY, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

const char *registry_failed_log(struct arena *arena, const char *name)
{
	AUTO_STORE struct store store = STORE_CLOSED;
	const char *file = arena_format(arena, "failed-%s.log", name);
	struct error ignored;

	if (strchr(name, '/') || access(store_path(arena), F_OK) < 0 ||
	    store_open(false, &store, &ignored) < 0 ||
	    faccessat(store.directory, file, F_OK, 0) < 0)
		return NULL;
	return arena_format(arena, "%s/%s", store_path(arena), file);
}

const char *registry_older_log(struct arena *arena, const char *log)
{
	return arena_format(arena, "%.*s.older", (int)(strlen(log) - strlen(".log")), log);
}

bool registry_sweep(int store)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int directory = registry_open(store);

	if (directory < 0 || fd_lock(directory, LOCK_EX, SWEEP_PATIENCE_MS) < 0)
		return errno == ENOENT;

	text_list names = fd_list_directory(&arena, directory, ".", "");

	LIST_EACH(name, names) {
		const char *suffix = strrchr(*name, '.');

		if (registry_is_dead(directory,
				     !suffix || text_equal(suffix, ".name")
					     ? *name
					     : arena_copy(&arena, *name, (size_t)(suffix - *name))))
			unlinkat(directory, *name, 0);
	}
	return true;
}

static bool read_listing(struct arena *arena, int directory, const char *name,
			 struct listing *listing)
{
	AUTO_ARENA struct arena scratch = {0};
	AUTO_CLOSE int record = open_living(directory, name, &listing->pid);
	char *text = record < 0 ? NULL : fd_read_all(&scratch, record, LARGEST_RECORD, NULL);
	char *end = text ? strrchr(text, '\n') : NULL;
	struct error ignored;

	if (!end)
		return false;
	*end = '\0';
	end = strrchr(text, '\n');

	AUTO_JSON cJSON *object = cJSON_Parse(end ? end : text);

	listing->uid = (uid_t)json_get_number(object, "uid");
	listing->started = json_get_number(object, "started");
	listing->is_other_version =
		!text_equal(json_peek_text(object, "source"), FORTIFY_SOURCE_DIGEST);
	return json_get_number(object, "version") == REGISTRY_VERSION &&
	       json_get_text(arena, object, "id", &listing->id, &ignored) == 0 && listing->id &&
	       json_get_text(arena, object, "name", &listing->name, &ignored) == 0 &&
	       json_get_text(arena, object, "log", &listing->log, &ignored) == 0 &&
	       json_get_texts(arena, object, "shares", &listing->shares, &ignored) == 0 &&
	       json_get_texts(arena, object, "command", &listing->command, &ignored) == 0;
}

static int compare_ages(const void *left_listing, const void *right_listing)
{
	const struct listing *left = left_listing;
	const struct listing *right = right_listing;

	return left->started != right->started
		       ? (left->started > right->started) - (left->started < right->started)
		       : left->pid - right->pid;
}

/* REGISTRY_DIRECTORY stays -1 if nothing was ever listed. */
static int open_for_reading(struct arena *arena, int *directory, struct error *err)
{
	AUTO_STORE struct store store = STORE_CLOSED;

	if (access(store_path(arena), F_OK) < 0)
		return 0;
	TRY(store_open(false, &store, err));
	*directory = registry_open(store.directory);
	return *directory < 0 && errno != ENOENT
		       ? error_errno(err, "cannot open %s", registry_path(arena, "", ""))
		       : 0;
}

static listing_list list_from(struct arena *arena, int directory, const char *prefix)
{
	text_list names = fd_list_directory(arena, directory, ".", prefix);
	listing_list listings = {0};

	LIST_EACH(name, names) {
		struct listing listing = {0};

		if (!strchr(*name, '.') && read_listing(arena, directory, *name, &listing))
			LIST_ADD(arena, listings, listing);
	}
	LIST_SORT(listings, compare_ages);
	return listings;
}

int registry_list(struct arena *arena, listing_list *listings, struct error *err)
{
	AUTO_CLOSE int directory = -1;

	TRY(open_for_reading(arena, &directory, err));
	*listings = list_from(arena, directory, "");
	return 0;
}

int registry_follow(struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_STORE struct store store = STORE_CLOSED;
	AUTO_CLOSE int follower = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);

	if (follower < 0)
		return error_errno(err, "cannot wait for new sandboxes");
	TRY(store_open(true, &store, err));
	if ((mkdirat(store.directory, REGISTRY_DIRECTORY, 0700) < 0 && errno != EEXIST) ||
	    inotify_add_watch(follower, registry_path(&arena, "", ""), IN_MODIFY) < 0)
		return error_errno(err, "cannot watch %s", registry_path(&arena, "", ""));
	return fd_take(&follower);
}

/* A record is written last, once its socket listens. Logs lie there too. */
bool registry_has_changed(int follower)
{
	_Alignas(struct inotify_event) char events[4096];
	const ssize_t size = read(follower, events, sizeof(events));

	for (ssize_t at = 0; at < size;) {
		const struct inotify_event *event = (const struct inotify_event *)(events + at);

		if (event->len == 0 || !strchr(event->name, '.'))
			return true;
		at += (ssize_t)(sizeof(*event) + event->len);
	}
	return false;
}

int registry_find(struct arena *arena, const char *wanted, struct listing *listing,
		  struct error *err)
{
	AUTO_CLOSE int directory = -1;
	listing_list matches = {0};

	*listing = (struct listing){0};
	TRY(open_for_reading(arena, &directory, err));
	if (!strchr(wanted, '/') &&
	    read_listing(arena, directory, registry_file_name(wanted, ".name").text, listing))
		return 0;
	if (*wanted)
		matches = list_from(arena, directory, wanted);
	if (matches.count == 1) {
		*listing = matches.items[0];
		return 0;
	}
	error_set(err, ESRCH,
		  matches.count ? "several sandboxes have an ID that starts with %s"
				: "no running sandbox has the name or ID %s",
		  text_quote(arena, wanted));
	return error_remedy(err, "fortify ps lists them");
}
