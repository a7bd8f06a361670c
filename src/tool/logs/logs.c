#include "tool/logs/logs.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdalign.h>
#include <sys/inotify.h>
#include <sys/pidfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/late_close.h"
#include "base/path.h"
#include "base/text.h"
#include "store/registry.h"

struct log {
	const struct log_reader *reader;
	const char *path, *older_path;
	int part;   /* The one that is being read. */
	int behind; /* How many parts were begun after that. */
};

static ino_t inode_of(int fd)
{
	struct stat status;

	return fstat(fd, &status) < 0 ? 0 : status.st_ino;
}

static bool is_at(int fd, const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && status.st_ino == inode_of(fd);
}

static int copy(const struct log *log, int part, struct error *err)
{
	return part >= 0 && fd_copy(part, log->reader->output) < 0
		       ? error_errno(err, "cannot copy %s", log->path)
		       : 0;
}

/* Opens two parts that follow each other. Either is -1 if there is none. */
static void open_parts(const struct log *log, int *older, int *newest)
{
	do {
		fd_replace(newest, open(log->path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
		fd_replace(older, open(log->older_path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
	} while (*newest >= 0 && !is_at(*newest, log->path));
	if (inode_of(*older) == inode_of(*newest))
		fd_close(older);
}

static int catch_up(struct log *log, struct error *err)
{
	AUTO_CLOSE int older = -1;
	AUTO_CLOSE int newest = -1;

	open_parts(log, &older, &newest);
	TRY(copy(log, log->part, err));
	if (newest < 0 || inode_of(newest) == inode_of(log->part))
		return 0;
	if (older >= 0 && inode_of(older) != inode_of(log->part)) {
		TRY(copy(log, older, err));
		log->behind--;
	}
	log->behind = log->part < 0 ? 0 : log->behind - 1;
	fd_replace(&log->part, fd_take(&newest));
	return copy(log, log->part, err);
}

static void count_new_parts(struct log *log, int watch)
{
	alignas(struct inotify_event) char events[4096];
	const struct inotify_event *event = NULL;

	for (ssize_t size; (size = read(watch, events, sizeof(events))) > 0;)
		for (char *next = events; next < events + size;
		     next += sizeof(*event) + event->len) {
			event = (const struct inotify_event *)next;
			log->behind += event->mask & IN_MOVED_TO &&
				       text_equal(event->name, path_name(log->path));
		}
}

/* The launcher still writes after it has removed the log, so its own end is what counts. */
static int follow(struct log *log, int watch, int launcher, struct error *err)
{
	struct pollfd polled[] = {{.fd = watch, .events = POLLIN},
				  {.fd = launcher, .events = POLLIN},
				  {.fd = log->reader->output}};

	while (!polled[1].revents && !polled[2].revents) {
		if (poll(polled, COUNT_OF(polled), -1) < 0 && errno != EINTR)
			return error_errno(err, "cannot wait for the log");
		count_new_parts(log, watch);
		TRY(catch_up(log, err));
		if (log->behind > 0) {
			log->reader->say("some of the log was dropped before it could be read");
			log->behind = 0;
		}
	}
	return 0;
}

static int find(struct arena *arena, const char *name, const struct log_reader *reader,
		struct listing *listing, struct error *err)
{
	if (registry_find(arena, name, listing, err) < 0) {
		*listing = (struct listing){.log = registry_failed_log(arena, name)};
		if (err->code != ESRCH || !listing->log)
			return -err->code;
		reader->say(arena_format(
			arena, "%s is not running; this is the log of the last one that failed",
			name));
	}
	return 0;
}

int logs_copy(const char *name, const struct log_reader *reader, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int launcher = -1;
	AUTO_CLOSE int watch = -1;
	struct listing listing;

	TRY(find(&arena, name, reader, &listing, err));
	if (!listing.log) {
		error_set(err, ENOENT,
			  "the sandbox %s has no log: its output goes where it was started", name);
		return error_remedy(err, "only a sandbox that is started with --detach has one");
	}
	if (reader->follows && listing.id &&
	    ((watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) < 0 ||
	     inotify_add_watch(watch, path_parent(&arena, listing.log), IN_MODIFY | IN_MOVED_TO) <
		     0 ||
	     ((launcher = pidfd_open(listing.pid, 0)) < 0 && errno != ESRCH)))
		return error_errno(err, "cannot follow the sandbox %s", name);

	struct log log = {.reader = reader,
			  .path = listing.log,
			  .older_path = registry_older_log(&arena, listing.log),
			  .part = -1};
	int result = catch_up(&log, err);

	if (result == 0 && log.part < 0)
		result = error_set(err, ESRCH, "the sandbox has ended");
	if (result == 0 && launcher >= 0)
		result = follow(&log, watch, launcher, err);
	fd_close(&log.part);
	late_close(&watch);
	return result;
}
