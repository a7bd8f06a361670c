#include "base/beneath.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "base/fd.h"
#include "base/kernel.h"
#include "base/sparse.h"
#include "base/text.h"

const char *beneath_join(struct arena *arena, const char *directory, const char *name)
{
	return arena_format(arena, "%s%s%s", directory, *directory && *name ? "/" : "", name);
}

const char *beneath_parent(struct arena *arena, const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? arena_copy(arena, path, (size_t)(slash - path)) : "";
}

const char *beneath_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

const char *beneath_rest(const char *path, const char *directory)
{
	const char *rest = text_after(path, directory);

	if (!rest || !*directory || !*rest)
		return rest;
	return *rest == '/' ? rest + 1 : NULL;
}

bool beneath_any(const char *path, const text_list *directories)
{
	LIST_EACH(directory, *directories)
		if (beneath_rest(path, *directory))
			return true;
	return false;
}

int beneath_open(int top, const char *path, int flags)
{
	return kernel_openat2(top, *path ? path : ".",
			      flags | O_NOFOLLOW | O_CLOEXEC |
				      (flags & O_PATH ? 0 : O_NONBLOCK | O_NOCTTY),
			      RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS | RESOLVE_NO_XDEV);
}

unsigned int beneath_type(int top, const char *path)
{
	AUTO_CLOSE int fd = beneath_open(top, path, O_PATH);
	struct stat status;

	return fd >= 0 && fstat(fd, &status) == 0 ? status.st_mode & S_IFMT : 0;
}

text_list beneath_list(struct arena *arena, int top, const char *path)
{
	AUTO_CLOSE int directory = beneath_open(top, path, O_PATH | O_DIRECTORY);

	return directory < 0 ? (text_list){0} : fd_list_directory(arena, directory, ".", "");
}

const char *beneath_read_link(struct arena *arena, int top, const char *path)
{
	AUTO_CLOSE int link = beneath_open(top, path, O_PATH);
	char text[PATH_MAX];
	const ssize_t length = link < 0 ? -1 : readlinkat(link, "", text, sizeof(text));

	return length < 0 ? NULL : arena_copy(arena, text, (size_t)length);
}

char *beneath_read(struct arena *arena, int top, const char *path, size_t limit, size_t *size)
{
	AUTO_CLOSE int file = beneath_open(top, path, O_RDONLY);

	return file < 0 ? NULL : fd_read_all(arena, file, limit, size);
}

/* NAME is relative to AT, or is "" for that itself. */
static int give_away(int parent, int at, const char *name)
{
	struct stat status;

	if (geteuid() != 0)
		return 0;
	if (fstat(parent, &status) < 0)
		return -1;
	return fchownat(at, name, status.st_uid, status.st_gid,
			AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH);
}

int beneath_give_away(int parent, const char *name)
{
	return give_away(parent, parent, name);
}

int beneath_write(int top, const char *path, const void *bytes, size_t size)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int parent =
		beneath_open(top, beneath_parent(&arena, path), O_PATH | O_DIRECTORY);
	const char *name = beneath_name(path);
	AUTO_CLOSE int file =
		parent < 0 ? -1
			   : openat(parent, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

	return file < 0 || fd_write_all(file, bytes, size) < 0 ? -1 : give_away(parent, file, "");
}

static int take_after(int made, const struct stat *model, mode_t needed)
{
	if (geteuid() == 0 && fchown(made, model->st_uid, model->st_gid) < 0)
		return -1;
	return fchmod(made, (model->st_mode & ACCESSPERMS) | needed);
}

/* NOLINTNEXTLINE(misc-no-recursion): the length of a path bounds it. */
static int open_copied_directory(int from, int to, const char *path)
{
	AUTO_ARENA struct arena arena = {0};
	const int found = beneath_open(to, path, O_RDONLY | O_DIRECTORY);

	if (found >= 0 || errno != ENOENT || !*path)
		return found;

	AUTO_CLOSE int model = beneath_open(from, path, O_PATH | O_DIRECTORY);
	AUTO_CLOSE int parent =
		model < 0 ? -1 : open_copied_directory(from, to, beneath_parent(&arena, path));
	struct stat status;

	if (parent < 0 || fstat(model, &status) < 0 ||
	    mkdirat(parent, beneath_name(path), 0700) < 0)
		return -1;

	AUTO_CLOSE int made = beneath_open(to, path, O_RDONLY | O_DIRECTORY);

	return made < 0 || take_after(made, &status, S_IRWXU) < 0 ? -1 : fd_take(&made);
}

int beneath_copy_directory(int from, int to, const char *path)
{
	AUTO_CLOSE int made = open_copied_directory(from, to, path);

	return made < 0 ? -1 : 0;
}

int beneath_copy_file(int from, int to, const char *path)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int model = beneath_open(from, path, O_RDONLY);
	AUTO_CLOSE int parent =
		model < 0 ? -1 : open_copied_directory(from, to, beneath_parent(&arena, path));
	struct stat status;

	if (parent < 0 || fstat(model, &status) < 0)
		return -1;
	if (!S_ISREG(status.st_mode))
		return errno = EINVAL, -1;

	/* It gets its name only once it is whole. */
	AUTO_CLOSE int made = openat(parent, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
	const bool is_named = made < 0 && errno == EOPNOTSUPP;

	if (is_named)
		made = openat(parent, beneath_name(path), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
			      0600);
	if (made < 0 || sparse_copy(model, made, status.st_size) < 0 ||
	    take_after(made, &status, 0) < 0 ||
	    futimens(made, (struct timespec[]){status.st_atim, status.st_mtim}) < 0)
		return -1;
	return is_named ? 0
			: linkat(AT_FDCWD, fd_link(made).path, parent, beneath_name(path),
				 AT_SYMLINK_FOLLOW);
}

int beneath_link_file(int from, int to, const char *path)
{
	AUTO_ARENA struct arena arena = {0};
	const char *above = beneath_parent(&arena, path);
	AUTO_CLOSE int source = beneath_open(from, above, O_PATH | O_DIRECTORY);
	AUTO_CLOSE int parent = source < 0 ? -1 : open_copied_directory(from, to, above);

	return parent < 0 ? -1 : linkat(source, beneath_name(path), parent, beneath_name(path), 0);
}
