#include "base/fd.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/kernel.h"

void fd_close(int *fd)
{
	int saved = errno;

	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved;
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

int fd_open_exact(const char *path, int flags)
{
	return kernel_openat2(AT_FDCWD, path, flags | O_CLOEXEC, RESOLVE_NO_SYMLINKS);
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
			capacity *= 2;
			bytes = memcpy(arena_alloc(arena, capacity + 1), bytes, used);
		}
	}
	if (size)
		*size = used;
	return bytes;
}

char *fd_read_file(struct arena *arena, const char *path, size_t limit, size_t *size)
{
	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

	return fd < 0 ? NULL : fd_read_all(arena, fd, limit, size);
}

int fd_write_file(const char *path, const char *text)
{
	AUTO_CLOSE int fd = open(path, O_WRONLY | O_CLOEXEC);

	return fd < 0 ? -1 : fd_write_all(fd, text, strlen(text));
}
