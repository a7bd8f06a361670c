#include "proxy/outside/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/fd.h"

static bool is_pipe(int fd)
{
	struct statfs system;

	return fstatfs(fd, &system) == 0 && system.f_type == PIPEFS_MAGIC;
}

/* Then one pipe keeps them in order. */
static bool outputs_are_one(void)
{
	struct stat output;
	struct stat errors;

	return fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
	       output.st_dev == errors.st_dev && output.st_ino == errors.st_ino;
}

int streams_open(struct streams *streams, int socket)
{
	AUTO_CLOSE int far = -1;

	*streams = (struct streams){.ends = {-1, -1, -1}, .unread = -1};
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		int given = fd;

		if (fd == STDIN_FILENO && !is_pipe(fd)) {
			if (fd_pipe(&streams->unread, &streams->ends[fd]) < 0)
				return -1;
			given = streams->unread;
		} else if (!is_pipe(fd)) {
			if (fd == STDOUT_FILENO || !outputs_are_one()) {
				fd_close(&far);
				if (fd_pipe(&streams->ends[fd], &far) < 0)
					return -1;
			}
			given = far;
		}
		if (message_send_fd(socket, OUTSIDE_STREAM, 0, given) < 0)
			return -1;
	}
	return 0;
}

void streams_watch(const struct streams *streams, struct pollfd polled[OUTSIDE_STREAM_COUNT])
{
	const int input = streams->ends[STDIN_FILENO];

	polled[STDIN_FILENO] = input < 0 || streams->input_size > 0
				       ? (struct pollfd){.fd = input, .events = POLLOUT}
				       : (struct pollfd){.fd = STDIN_FILENO, .events = POLLIN};
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		polled[fd] = (struct pollfd){.fd = streams->ends[fd], .events = POLLIN};
}

/* A pipe that polls as writable takes PIPE_BUF bytes whole. In the background, a terminal gives
 * EIO, since SIGTTIN is blocked. */
static void copy_input(struct streams *streams)
{
	int *end = &streams->ends[STDIN_FILENO];
	const ssize_t size = streams->input_size > 0
				     ? write(*end, streams->input, streams->input_size)
				     : read(STDIN_FILENO, streams->input, sizeof(streams->input));

	if (size <= 0)
		fd_close(end);
	else
		streams->input_size = streams->input_size > 0 ? 0 : (size_t)size;
}

/* Whoever shares FD may have made it non-blocking. */
static bool write_patiently(int fd, const char *bytes, size_t size)
{
	while (size > 0) {
		const ssize_t written = write(fd, bytes, size);

		if (written < 0 && errno != EAGAIN)
			return false;
		if (written < 0) {
			poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
			continue;
		}
		bytes += written;
		size -= (size_t)written;
	}
	return true;
}

static void copy_output(struct streams *streams, int fd)
{
	char bytes[1 << 16];
	const ssize_t size = read(streams->ends[fd], bytes, sizeof(bytes));

	if (size > 0 && !write_patiently(fd, bytes, (size_t)size))
		streams->output_error = errno;
	else if (size > 0)
		return;
	fd_close(&streams->ends[fd]);
}

void streams_copy(struct streams *streams, const struct pollfd polled[OUTSIDE_STREAM_COUNT])
{
	if (polled[STDIN_FILENO].revents)
		copy_input(streams);
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if (polled[fd].revents)
			copy_output(streams, fd);
}

void streams_finish(struct streams *streams)
{
	int left = 0;

	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		while (streams->ends[fd] >= 0 && message_is_waiting(streams->ends[fd]))
			copy_output(streams, fd);
	if (ioctl(streams->unread, FIONREAD, &left) == 0)
		lseek(STDIN_FILENO, -(off_t)(streams->input_size + (size_t)left), SEEK_CUR);
}
