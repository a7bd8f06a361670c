#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"

#define PARENT "/var/tmp"

/* The oldest, since a sandbox that shares /var/tmp could make another. NULL if there is none. */
static const char *find_spare(struct arena *arena, const char *usual)
{
	const text_list names = fd_list_directory(arena, AT_FDCWD, PARENT,
						  arena_format(arena, "%s.", path_name(usual)));
	const char *oldest = NULL;
	int64_t first_birth = INT64_MAX;

	LIST_EACH(name, names) {
		const char *path = path_join(arena, PARENT, *name);
		struct statx status = {0};

		if (!text_to_number(strchr(*name, '.') + 1, INT_MAX, &(int64_t){0}) ||
		    statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_UID | STATX_BTIME, &status) <
			    0 ||
		    status.stx_uid != geteuid())
			continue;

		const int64_t birth =
			status.stx_btime.tv_sec * CLOCK_SECOND + status.stx_btime.tv_nsec;

		if (birth < first_birth) {
			first_birth = birth;
			oldest = path;
		}
	}
	return oldest;
}

const char *store_path(struct arena *arena)
{
	const char *usual = arena_format(arena, PARENT "/fortify-%u", geteuid());
	struct stat status;

	if (lstat(usual, &status) == 0 && status.st_uid == geteuid())
		return usual;

	const char *path = find_spare(arena, usual);

	if (path)
		return path;
	path = usual;
	for (int number = 1; lstat(path, &status) == 0 && status.st_uid != geteuid(); number++)
		path = arena_format(arena, "%s.%d", usual, number);
	return path;
}

int store_open(bool create, struct store *store, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const char *path = store_path(&arena);
	struct stat status;

	if (create && mkdir(path, 0700) < 0 && errno != EEXIST) {
		error_errno(err, "cannot make %s, where changes to the host are recorded", path);
		return error_remedy(err, "make /var/tmp writable");
	}

	AUTO_CLOSE int directory = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	if (directory < 0 || fstat(directory, &status) < 0 || status.st_uid != geteuid() ||
	    status.st_mode & (S_IWGRP | S_IWOTH)) {
		error_set(err, EPERM, "%s is not a directory that only you can write to", path);
		return error_remedy(err, "have it removed, or run chmod 700 on it if it is yours");
	}
	*store = (struct store){.directory = fd_take(&directory), .list = -1};
	return 0;
}

void store_close(struct store *store)
{
	fd_close(&store->list);
	fd_close(&store->directory);
}

/* One byte of the live list's file, far beyond its end. */
static struct flock byte_of(const char *subject, short type)
{
	const off_t first = 1 << 30;

	return (struct flock){.l_type = type,
			      .l_whence = SEEK_SET,
			      .l_start = first + (off_t)(text_digest(subject) % first),
			      .l_len = 1};
}

int store_lock(const struct store *store, const char *subject, bool waits)
{
	struct flock lock = byte_of(subject, F_WRLCK);

	return TEMP_FAILURE_RETRY(fcntl(store->list, waits ? F_SETLKW : F_SETLK, &lock));
}

void store_unlock(const struct store *store, const char *subject)
{
	struct flock lock = byte_of(subject, F_UNLCK);

	fcntl(store->list, F_SETLK, &lock);
}
