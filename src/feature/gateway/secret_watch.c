#include "feature/gateway/secret_watch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/late_close.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/gateway/secrets.h"
#include "helper/helper.h"
#include "probe/resolve.h"

enum {
	/* inotify misses the changes that another machine makes, and a user has only so many. */
	LOOK_AGAIN_MS = 2000,
	END_PATIENCE_MS = 500,
};

struct watcher {
	const struct gateway_plan *gateway;
	int log;
	int changes;
	bool *has_complained; /* For each secret. */
};

static void watch_directory_of(const struct watcher *watcher, struct arena *arena, const char *path)
{
	inotify_add_watch(watcher->changes, path_parent(arena, path),
			  IN_CLOSE_WRITE | IN_MOVED_TO | IN_CREATE);
}

/* The planner has checked that no sandbox can change a link of the launch's. Another could be the
 * command's own, and lead to any file of the user's. */
static const char *find_new_link(const struct host_path *now, const struct host_path *at_launch)
{
	LIST_EACH(link, now->links) {
		bool is_known = false;

		LIST_EACH(known, at_launch->links)
			is_known |= text_equal(known->path, link->path);
		if (!is_known)
			return link->path;
	}
	return NULL;
}

/* A file that is missing or empty is about to be written. */
static int look_at(const struct watcher *watcher, size_t number, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const struct secret_facts *secret = &watcher->gateway->facts->secrets.items[number];
	const struct host_path now = resolve_path(&arena, secret->watched);
	const char *new_link = find_new_link(&now, &secret->source);
	struct stat status;

	watch_directory_of(watcher, &arena, now.path);
	LIST_EACH(link, now.links)
		watch_directory_of(watcher, &arena, link->path);
	if (now.error)
		return 0;
	if (new_link)
		return error_set(err, ELOOP, "%s has become a symbolic link", new_link);

	AUTO_CLOSE int file = fd_open_exact(now.path, O_RDONLY | O_NONBLOCK | O_NOCTTY);

	if (file < 0 || fstat(file, &status) < 0)
		return errno == ENOENT ? 0 : error_errno(err, "cannot read it");
	if (!S_ISREG(status.st_mode))
		return error_set(err, EINVAL, "it is no longer a regular file");
	if (status.st_size == 0)
		return 0;
	return secrets_renew(watcher->gateway, number, file, err);
}

static void look_at_all(const struct watcher *watcher)
{
	const struct gateway_facts *facts = watcher->gateway->facts;

	for (size_t i = 0; i < facts->secrets.count; i++) {
		AUTO_ARENA struct arena arena = {0};
		struct error err;
		const bool has_failed =
			facts->secrets.items[i].watched && look_at(watcher, i, &err) < 0;

		if (has_failed && !watcher->has_complained[i])
			dprintf(watcher->log,
				GATEWAY_NOTICE_PREFIX "%s: %s; the last value stays\n",
				text_printable(&arena, facts->secrets.items[i].origin),
				text_printable(&arena, err.text));
		watcher->has_complained[i] = has_failed;
	}
}

static _Noreturn int watch(void *self, int socket, struct error *err)
{
	struct watcher *watcher = self;
	char events[1 << 14];

	for (;;) {
		look_at_all(watcher);
		poll(&(struct pollfd){.fd = watcher->changes, .events = POLLIN}, 1, LOOK_AGAIN_MS);
		while (read(watcher->changes, events, sizeof(events)) > 0)
			;
	}
}

int secret_watch_start(const struct gateway_plan *gateway, int log, struct secret_watch *started,
		       struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	LIST(int) kept = {0};

	LIST_EACH(secret, gateway->facts->secrets)
		if (secret->watched)
			LIST_ADD(&arena, kept, secret->file);
	if (kept.count == 0)
		return 0;
	started->changes = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	LIST_ADD(&arena, kept, started->changes);
	LIST_ADD(&arena, kept, log);
	LIST_ADD(&arena, kept, gateway->orders.own_end);

	struct watcher watcher = {.gateway = gateway,
				  .log = log,
				  .changes = started->changes,
				  .has_complained = arena_alloc(
					  &arena, gateway->facts->secrets.count * sizeof(bool))};

	started->pid = helper_start(&(struct helper_job){.role = ROLE_SECRETS,
							 .serve = watch,
							 .argument = &watcher,
							 .kept = kept.items,
							 .kept_count = kept.count},
				    NULL, err);
	return started->pid < 0 ? error_context(err, "--secret-file") : 0;
}

void secret_watch_stop(struct secret_watch *started)
{
	if (!started->pid)
		return;
	process_kill(started->pid, END_PATIENCE_MS);
	late_close(&started->changes);
}
