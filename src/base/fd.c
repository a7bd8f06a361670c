#include "base/fd.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdalign.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/kernel.h"
#include "base/looks.h"
#include "base/path.h"
#include "base/text.h"

void fd_close(int *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved;
}

void fd_close_if_set(int *fd)
{
	if (*fd > 0)
		fd_close(fd);
}

int fd_take(int *fd)
{
	int taken = *fd;

	*fd = -1;
	return taken;
}

void fd_replace(int *slot, int fd)
{
	fd_close(slot);
	*slot = fd;
}

int fd_close_others(const int *keep, size_t count)
{
	for (int first = STDERR_FILENO + 1;;) {
		int next_kept = INT_MAX;

		for (size_t i = 0; i < count; i++)
			if (keep[i] >= first && keep[i] < next_kept)
				next_kept = keep[i];
		if (next_kept > first && close_range(first, next_kept - 1, 0) < 0)
			return -1;
		if (next_kept == INT_MAX)
			return 0;
		first = next_kept + 1;
	}
}

int fd_fill_standard(int flags, struct error *err)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR | flags) < 0)
			return error_errno(
				err, "descriptor %d is closed, and cannot open /dev/null", fd);
	return 0;
}

int fd_lock(int fd, int operation, int patience_ms)
{
	const int64_t deadline = clock_milliseconds() + patience_ms;

	while (flock(fd, operation | LOCK_NB) < 0) {
		if (errno != EWOULDBLOCK || clock_until(deadline) == 0)
			return -1;
		usleep(1000);
	}
	return 0;
}

/* A link on the way gives ENOTDIR here. */
static int open_name_by_name(const char *path, int flags)
{
	AUTO_ARENA struct arena arena = {0};
	const text_list names = text_split(&arena, path, "/");
	AUTO_CLOSE int reached = open(*path == '/' ? "/" : ".", O_PATH | O_CLOEXEC);
	const char *last = names.count > 0 ? names.items[names.count - 1] : ".";
	struct stat status;

	for (size_t i = 0; reached >= 0 && i + 1 < names.count; i++)
		fd_replace(&reached, openat(reached, names.items[i],
					    O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
	if (reached >= 0)
		fd_replace(&reached, openat(reached, last, flags | O_NOFOLLOW | O_CLOEXEC));
	if (reached < 0 || fstat(reached, &status) < 0)
		return -1;
	if (S_ISLNK(status.st_mode) && !(flags & O_NOFOLLOW))
		return errno = ELOOP, -1;
	return fd_take(&reached);
}

int fd_open_exact(const char *path, int flags)
{
	const int fd = kernel_openat2(AT_FDCWD, path, flags | O_CLOEXEC, RESOLVE_NO_SYMLINKS);

	/* That is what our own filter answers to a fortify inside a sandbox. */
	return fd < 0 && errno == ENOSYS ? open_name_by_name(path, flags) : fd;
}

int fd_create_exact(const char *path, int flags, unsigned int mode)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int directory = fd_open_exact(path_parent(&arena, path), O_PATH | O_DIRECTORY);

	return directory < 0 ? -1
			     : openat(directory, path_name(path),
				      flags | O_CREAT | O_NOFOLLOW | O_CLOEXEC, mode);
}

int fd_write_all(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t written = write(fd, (const char *)bytes + done, size - done);

		if (written < 0 && errno != EINTR)
			return -1;
		if (written > 0)
			done += (size_t)written;
	}
	return 0;
}

int fd_copy(int from, int to)
{
	char bytes[1 << 14];
	ssize_t size;

	while ((size = TEMP_FAILURE_RETRY(read(from, bytes, sizeof(bytes)))) > 0)
		if (fd_write_all(to, bytes, (size_t)size) < 0)
			return -1;
	return (int)size;
}

/* A file that tells its size is not copied at each doubling. */
static size_t next_capacity(int fd, size_t capacity, size_t limit)
{
	struct stat status;

	if (fstat(fd, &status) < 0 || (size_t)status.st_size > limit)
		return 2 * capacity;
	return MAX(2 * capacity, (size_t)status.st_size + 1);
}

char *fd_read_all(struct arena *arena, int fd, size_t limit, size_t *size)
{
	size_t capacity = 2048;
	size_t used = 0;
	char *bytes = arena_alloc(arena, capacity + 1);

	for (;;) {
		ssize_t got = TEMP_FAILURE_RETRY(read(fd, bytes + used, capacity - used));

		if (got < 0)
			return NULL;
		if (got == 0)
			break;
		used += (size_t)got;
		if (used > limit) {
			errno = EFBIG;
			return NULL;
		}
		if (used == capacity) {
			capacity = next_capacity(fd, capacity, limit);
			bytes = memcpy(arena_alloc(arena, capacity + 1), bytes, used);
		}
	}
	if (size)
		*size = used;
	return bytes;
}

char *fd_read_file(struct arena *arena, const char *path, size_t limit, size_t *size)
{
	looks_note(LOOK_AT_CONTENTS, path);

	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

	return fd < 0 ? NULL : fd_read_all(arena, fd, limit, size);
}

int fd_write_file_at(int directory, const char *path, const char *text)
{
	AUTO_CLOSE int fd = openat(directory, path, O_WRONLY | O_CLOEXEC);

	return fd < 0 ? -1 : fd_write_all(fd, text, strlen(text));
}

int fd_write_file(const char *path, const char *text)
{
	return fd_write_file_at(AT_FDCWD, path, text);
}

text_list fd_list_directory(struct arena *arena, int from, const char *path, const char *prefix)
{
	if (from == AT_FDCWD)
		looks_note(LOOK_AT_CONTENTS, path);

	AUTO_CLOSE int directory = openat(from, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	alignas(struct dirent64) char entries[8192];
	text_list names = {0};

	for (ssize_t size; directory >= 0 && (errno = 0, size = getdents64(directory, entries,
									   sizeof(entries))) > 0;) {
		for (const char *next = entries; next < entries + size;) {
			const struct dirent64 *entry = (const struct dirent64 *)next;

			next += entry->d_reclen;
			if (text_after(entry->d_name, prefix) && !text_equal(entry->d_name, ".") &&
			    !text_equal(entry->d_name, ".."))
				LIST_ADD(arena, names, arena_text(arena, entry->d_name));
		}
	}
	return names;
}

int fd_pipe(int *reading, int *writing)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) < 0)
		return -1;
	*reading = ends[0];
	*writing = ends[1];
	return 0;
}

int fd_from_bytes(const void *bytes, size_t size)
{
	AUTO_CLOSE int file = memfd_create("fortify", MFD_CLOEXEC);

	if (file < 0 || fd_write_all(file, bytes, size) < 0 || lseek(file, 0, SEEK_SET) < 0)
		return -1;
	return fd_take(&file);
}

int fd_from_words(const text_list *words)
{
	AUTO_CLOSE int file = fd_from_bytes("", 0);

	if (file < 0)
		return -1;
	LIST_EACH(word, *words)
		if (fd_write_all(file, *word, strlen(*word) + 1) < 0)
			return -1;
	return lseek(file, 0, SEEK_SET) < 0 ? -1 : fd_take(&file);
}

int fd_move_above(int *fd, int floor)
{
	fd_replace(fd, fcntl(*fd, F_DUPFD_CLOEXEC, floor + 1));
	return *fd;
}

struct fd_link fd_link(int fd)
{
	struct fd_link link;

	snprintf(link.path, sizeof(link.path), "/proc/self/fd/%d", fd);
	return link;
}
