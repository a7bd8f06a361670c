#include "proxy/served/served.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/status.h"

void served_raise_limits(void)
{
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files) == 0)
		setrlimit(RLIMIT_NOFILE,
			  &(struct rlimit){.rlim_cur = files.rlim_max, .rlim_max = files.rlim_max});
}

/* A helper has no standard error, so descriptor 2 may be a file that it serves. */
static void drop_message(enum fuse_log_level level, const char *format, va_list arguments)
{
}

struct fuse_session *served_start(const struct fuse_lowlevel_ops *calls, void *owner, int device)
{
	AUTO_ARENA struct arena arena = {0};
	struct fuse_args words = FUSE_ARGS_INIT(1, (char *[]){(char *)"fortify"});
	struct fuse_session *session = fuse_session_new(&words, calls, sizeof(*calls), owner);

	fuse_set_log_func(drop_message);
	return session && fuse_session_mount(session, arena_format(&arena, "/dev/fd/%d", device)) ==
				       0
		       ? session
		       : NULL;
}

/* A directory's default ACL takes the place of the umask. O_TRUNC comes as a request of its own. */
void served_negotiate(void *owner, struct fuse_conn_info *connection)
{
	connection->want |= connection->capable & FUSE_CAP_DONT_MASK;
	connection->want &= ~(unsigned int)(FUSE_CAP_ATOMIC_O_TRUNC | FUSE_CAP_SPLICE_READ |
					    FUSE_CAP_HANDLE_KILLPRIV);
}

void *served_needed(void *memory)
{
	if (!memory)
		_exit(STATUS_SETUP);
	return memory;
}

static struct timespec as_timespec(struct statx_timestamp time)
{
	return (struct timespec){.tv_sec = time.tv_sec, .tv_nsec = time.tv_nsec};
}

/* The kernel refuses to change a file whose owner the sandbox has no ID for. */
struct stat served_status(const struct statx *status)
{
	return (struct stat){.st_ino = status->stx_ino,
			     .st_mode = status->stx_mode,
			     .st_nlink = status->stx_nlink,
			     .st_uid = getuid(),
			     .st_gid = getgid(),
			     .st_size = (off_t)status->stx_size,
			     .st_blksize = status->stx_blksize,
			     .st_blocks = (blkcnt_t)status->stx_blocks,
			     .st_atim = as_timespec(status->stx_atime),
			     .st_mtim = as_timespec(status->stx_mtime),
			     .st_ctim = as_timespec(status->stx_ctime)};
}

static struct timespec time_for(int fields, int given, int now, struct timespec time)
{
	return fields & now	? (struct timespec){.tv_nsec = UTIME_NOW}
	       : fields & given ? time
				: (struct timespec){.tv_nsec = UTIME_OMIT};
}

void served_times(const struct stat *wanted, int fields, struct timespec times[2])
{
	times[0] = time_for(fields, FUSE_SET_ATTR_ATIME, FUSE_SET_ATTR_ATIME_NOW, wanted->st_atim);
	times[1] = time_for(fields, FUSE_SET_ATTR_MTIME, FUSE_SET_ATTR_MTIME_NOW, wanted->st_mtim);
}

/* fuse_reply_data() would take fresh memory for each read, whose page faults cost more than the
 * copy. */
void served_reply_read(fuse_req_t request, int fd, size_t size, off_t offset)
{
	static struct fuse_buf room;
	struct fuse_bufvec source = FUSE_BUFVEC_INIT(size);
	struct fuse_bufvec target = FUSE_BUFVEC_INIT(size);

	if (size > room.size)
		room = (struct fuse_buf){.mem = served_needed(realloc(room.mem, size)),
					 .size = size};
	target.buf[0].mem = room.mem;
	source.buf[0].flags = FUSE_BUF_IS_FD | FUSE_BUF_FD_SEEK | FUSE_BUF_FD_RETRY;
	source.buf[0].fd = fd;
	source.buf[0].pos = offset;

	const ssize_t copied = fuse_buf_copy(&target, &source, FUSE_BUF_NO_SPLICE);

	if (copied < 0)
		fuse_reply_err(request, (int)-copied);
	else
		fuse_reply_buf(request, room.mem, (size_t)copied);
}

void served_reply_statfs(fuse_req_t request, int fd)
{
	struct statvfs status;

	if (fstatvfs(fd, &status) < 0)
		fuse_reply_err(request, errno);
	else
		fuse_reply_statfs(request, &status);
}

bool served_appends(const struct fuse_file_info *file)
{
	return !file->writepage && file->flags & O_APPEND;
}

ssize_t served_write(int fd, struct bytes bytes, off_t offset, bool appends)
{
	const ssize_t written = pwritev2(
		fd, &(struct iovec){.iov_base = (void *)bytes.start, .iov_len = bytes.size}, 1,
		offset, appends ? RWF_APPEND : 0);

	return written < 0 ? -errno : written;
}

void served_reply_write(fuse_req_t request, ssize_t written)
{
	if (written < 0)
		fuse_reply_err(request, (int)-written);
	else
		fuse_reply_write(request, (size_t)written);
}
