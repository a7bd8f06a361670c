/* Noticing the sought files, and hard links, as they come to be in a checkout. */
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <stdalign.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/clock.h"
#include "base/fd.h"
#include "base/text.h"
#include "feature/checkout/run.h"
#include "run/launcher.h"

/*
 * In bulk, only these directories are watched, since the user's editor needs the watches too. An
 * install changes the names in one of them.
 */
#define INSTALL_PLACES "@(node_modules|.pnpm|.venv|.tox|.nox|lib|py[pt]*|site-packages)"

enum {
	LOOK_AGAIN_MS = 1000, /* Where inotify has run out. */
};

struct watch {
	const struct checkout *checkout;
	int notices;
	bool is_partial;   /* Some file would bring no notice. */
	int64_t links_due; /* When to look for hard links, or 0. */
	struct arena arena;
	text_list directories; /* By the number of their watch. */
	struct arena turn;     /* For the next two. */
	text_list unread;      /* Directories. */
	text_list found;
};

bool checkout_has_name(const text_list *patterns, const char *name)
{
	LIST_EACH(pattern, *patterns)
		if (*name == **pattern && fnmatch(*pattern, name, 0) == 0)
			return true;
	return false;
}

static bool is_as_at_launch(const struct inventory_entry *known, const struct stat *status)
{
	const struct inventory_entry now = inventory_describe(status);

	return known && inventory_is_same_file(known, &now);
}

static bool is_in_bulk(struct arena *arena, const char *path)
{
	const text_list names = text_split(arena, path, "/");

	LIST_EACH(name, names)
		if (inventory_is_bulk_name(*name))
			return true;
	return false;
}

/* A copy that is made during an install would be in the installer's way. */
static void expect_links(struct watch *watch)
{
	if (watch->checkout->is_running)
		watch->links_due = clock_milliseconds() + INSTALL_QUIET_MS;
}

static void look_at(struct watch *watch, const char *directory, const char *name,
		    bool may_be_directory, bool may_be_new)
{
	const struct checkout *checkout = watch->checkout;
	const bool has_name = checkout_has_name(&checkout->sought.names, name);
	struct stat status;

	if ((!has_name && !may_be_directory && !may_be_new) || text_equal(name, ".") ||
	    text_equal(name, "..") || text_equal(name, ".git"))
		return;

	const char *path = beneath_join(&watch->turn, directory, name);

	if (may_be_new && is_in_bulk(&watch->turn, directory))
		expect_links(watch);
	if ((is_in_bulk(&watch->turn, path) && fnmatch(INSTALL_PLACES, name, FNM_EXTMATCH) != 0) ||
	    fstatat(checkout->top, path, &status, AT_SYMLINK_NOFOLLOW) < 0)
		return;
	if (S_ISDIR(status.st_mode))
		LIST_ADD(&watch->turn, watch->unread, path);
	if (!S_ISREG(status.st_mode) ||
	    is_as_at_launch(
		    inventory_find_entry(inventory_find(&checkout->before, directory), name),
		    &status))
		return;
	if (status.st_nlink > 1)
		expect_links(watch);
	if (has_name && status.st_size > 0)
		LIST_ADD(&watch->turn, watch->found, path);
}

/* A directory that has moved keeps its number. */
static void listen_to(struct watch *watch, int directory, const char *path)
{
	const int number = inotify_add_watch(watch->notices, fd_link(directory).path,
					     IN_CREATE | IN_MOVED_TO | IN_CLOSE_WRITE);

	watch->is_partial |= number < 0;
	while (number >= (int)watch->directories.count)
		LIST_ADD(&watch->arena, watch->directories, NULL);
	if (number >= 0 && !text_equal(watch->directories.items[number], path))
		watch->directories.items[number] = arena_text(&watch->arena, path);
}

static void read_directory(struct watch *watch, const char *path)
{
	AUTO_CLOSE int directory =
		inventory_open(watch->checkout->top, path, O_RDONLY | O_DIRECTORY);
	DIR *listing = directory < 0 ? NULL : fdopendir(directory);
	const struct inventory_directory *known = inventory_find(&watch->checkout->before, path);
	struct stat status;

	if (!listing)
		return;
	listen_to(watch, fd_take(&directory), path);

	const bool has_changed = !known || fstat(dirfd(listing), &status) < 0 ||
				 !is_as_at_launch(&known->self, &status);

	for (const struct dirent *entry; (entry = readdir(listing));)
		look_at(watch, path, entry->d_name,
			entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN, has_changed);
	closedir(listing);
}

/* Returns false if some may have been missed. */
static bool take_notices(struct watch *watch)
{
	alignas(struct inotify_event) char bytes[1 << 16];

	const int patience = watch->links_due	 ? clock_until(watch->links_due)
			     : watch->is_partial ? LOOK_AGAIN_MS
						 : -1;

	if (poll(&(struct pollfd){.fd = watch->notices, .events = POLLIN}, 1, patience) <= 0)
		return watch->links_due;

	const ssize_t size = read(watch->notices, bytes, sizeof(bytes));

	for (const char *next = bytes; next < bytes + size;) {
		const struct inotify_event *event = (const struct inotify_event *)next;

		if (event->mask & IN_Q_OVERFLOW)
			return false;
		if (event->len > 0)
			look_at(watch, watch->directories.items[event->wd], event->name,
				event->mask & IN_ISDIR, !(event->mask & IN_CLOSE_WRITE));
		next += sizeof(*event) + event->len;
	}
	return true;
}

int checkout_follow(struct launcher *launcher, int notices, struct error *err)
{
	struct watch watch = {.checkout = checkout(&launcher->launch->facts), .notices = notices};

	for (bool is_current = false;; is_current = take_notices(&watch)) {
		if (!is_current)
			LIST_ADD(&watch.turn, watch.unread, watch.checkout->run.scope);
		while (watch.unread.count > 0)
			read_directory(&watch, watch.unread.items[--watch.unread.count]);
		if (watch.found.count > 0)
			TRY(checkout_tell_of_ignored(launcher, &watch.found, err));
		if (watch.links_due && clock_until(watch.links_due) == 0) {
			watch.links_due = 0;
			checkout_ask_for_copies(launcher);
		}
		arena_free(&watch.turn);
		watch.unread = watch.found = (text_list){0};
	}
}
