/* Noticing files of certain names as they come to be in a checkout. */
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <stdalign.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/text.h"
#include "feature/checkout/run.h"

enum {
	LOOK_AGAIN_MS = 1000, /* Where inotify has run out. */
};

struct watch {
	const struct checkout *checkout;
	const text_list *names;
	int notices;
	bool is_partial; /* Some file would bring no notice. */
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

static bool is_as_at_launch(const struct checkout *checkout, const char *directory,
			    const char *name, const struct stat *status)
{
	const struct inventory_entry now = inventory_describe(status);
	const struct inventory_entry *known =
		inventory_find_entry(inventory_find(&checkout->before, directory), name);

	return known && inventory_is_same_file(known, &now);
}

static void look_at(struct watch *watch, const char *directory, const char *name,
		    bool may_be_directory)
{
	const bool has_name = checkout_has_name(watch->names, name);
	struct stat status;

	if ((!has_name && !may_be_directory) || text_equal(name, ".") || text_equal(name, "..") ||
	    text_equal(name, ".git") || inventory_is_bulk_name(name))
		return;

	const char *path = beneath_join(&watch->turn, directory, name);

	if (fstatat(watch->checkout->top, path, &status, AT_SYMLINK_NOFOLLOW) < 0)
		return;
	if (S_ISDIR(status.st_mode))
		LIST_ADD(&watch->turn, watch->unread, path);
	else if (has_name && S_ISREG(status.st_mode) && status.st_size > 0 &&
		 !is_as_at_launch(watch->checkout, directory, name, &status))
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

	if (!listing)
		return;
	listen_to(watch, fd_take(&directory), path);
	for (const struct dirent *entry; (entry = readdir(listing));)
		look_at(watch, path, entry->d_name,
			entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN);
	closedir(listing);
}

/* Returns false if some may have been missed. */
static bool take_notices(struct watch *watch)
{
	alignas(struct inotify_event) char bytes[1 << 16];

	if (poll(&(struct pollfd){.fd = watch->notices, .events = POLLIN}, 1,
		 watch->is_partial ? LOOK_AGAIN_MS : -1) <= 0)
		return false;

	const ssize_t size = read(watch->notices, bytes, sizeof(bytes));

	for (const char *next = bytes; next < bytes + size;) {
		const struct inotify_event *event = (const struct inotify_event *)next;

		if (event->mask & IN_Q_OVERFLOW)
			return false;
		if (event->len > 0)
			look_at(watch, watch->directories.items[event->wd], event->name,
				event->mask & IN_ISDIR);
		next += sizeof(*event) + event->len;
	}
	return true;
}

int checkout_watch_names(const struct checkout *checkout, const text_list *names,
			 checkout_news *tell, void *context, struct error *err)
{
	struct watch watch = {
		.checkout = checkout, .names = names, .notices = inotify_init1(IN_CLOEXEC)};

	for (bool is_current = false;; is_current = take_notices(&watch)) {
		if (!is_current)
			LIST_ADD(&watch.turn, watch.unread, watch.checkout->run.scope);
		while (watch.unread.count > 0)
			read_directory(&watch, watch.unread.items[--watch.unread.count]);
		if (watch.found.count > 0)
			TRY(tell(context, &watch.found, err));
		arena_free(&watch.turn);
		watch.unread = watch.found = (text_list){0};
	}
}
