#include "ops/claims.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/message.h"
#include "base/path.h"
#include "base/text.h"

enum {
	MOST_DIRECTORIES = 256,
	/* The kernel walks a file's locks for each new one. Beyond this, one covers all names. */
	MOST_NAMES = 256,
};

int claims_find(const struct claims *claims, const char *path)
{
	for (size_t i = claims->directories.count; i-- > 0;)
		if (text_equal(claims->directories.items[i].path, path))
			return claims->directories.items[i].fd;
	return -1;
}

const char *claims_locate(struct arena *arena, int directory, const char *path)
{
	static const char deleted[] = " (deleted)";
	char now[PATH_MAX] = "";
	const ssize_t size =
		directory < 0 ? -1 : readlink(fd_link(directory).path, now, sizeof(now) - 1);

	if (size <= 0 || *now != '/' ||
	    ((size_t)size > strlen(deleted) && text_equal(now + size - strlen(deleted), deleted)))
		return path;
	return arena_text(arena, now);
}

static bool has_room(const struct claims *claims)
{
	struct rlimit files;

	return claims->directories.count < MOST_DIRECTORIES &&
	       getrlimit(RLIMIT_NOFILE, &files) == 0 &&
	       claims->directories.count < files.rlim_cur / 8;
}

static void add(struct claims *claims, const char *path, int fd)
{
	if (fd >= 0)
		LIST_ADD(&claims->arena, claims->directories,
			 (struct open_directory){.path = arena_text(&claims->arena, path),
						 .fd = fd});
}

void claims_open(struct claims *claims, const char *path)
{
	if (claims_find(claims, path) < 0 && has_room(claims))
		add(claims, path, fd_open_exact(path, O_RDONLY | O_DIRECTORY));
}

void claims_adopt(struct claims *claims, int *fd)
{
	AUTO_ARENA struct arena arena = {0};
	const char *path = claims_locate(&arena, *fd, NULL);

	if (path && has_room(claims) &&
	    !text_equal(claims_locate(&arena, claims_find(claims, path), NULL), path))
		add(claims, path, fd_take(fd));
}

int claims_send(const struct claims *claims, int socket, int type)
{
	LIST_EACH(directory, claims->directories)
		if (message_send_fd(socket, type, 0, directory->fd) < 0)
			return -1;
	return 0;
}

static struct flock byte_of(const char *name, short type)
{
	return (struct flock){.l_type = type,
			      .l_whence = SEEK_SET,
			      .l_start = (off_t)(text_digest(name) % INT32_MAX),
			      .l_len = 1};
}

int claims_take(struct claims *claims, const char *path)
{
	AUTO_ARENA struct arena arena = {0};
	const int directory = claims_find(claims, path_parent(&arena, path));
	struct flock lock = claims->count++ < MOST_NAMES
				    ? byte_of(path_name(path), F_RDLCK)
				    : (struct flock){.l_type = F_RDLCK, .l_whence = SEEK_SET};

	if (directory >= 0)
		fcntl(directory, F_OFD_SETLK, &lock);
	return directory;
}

bool claims_exist(int directory, const char *name)
{
	AUTO_CLOSE int readable = openat(directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct flock lock = byte_of(name, F_WRLCK);

	return fcntl(readable, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

void claims_drop(struct claims *claims)
{
	LIST_EACH(directory, claims->directories)
		fd_close(&directory->fd);
	arena_free(&claims->arena);
	*claims = (struct claims){0};
}
