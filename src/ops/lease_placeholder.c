/*
 * Something to mount a cover on, where a protected path is absent. Each is marked as what it is, so
 * that any sandbox can take it over, and nothing of the user's is taken for one. On a file system
 * without extended attributes, only its record says so.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "ops/lease.h"

enum {
	MOST_SIBLINGS = 1000,
};

/* Returns -1 unless it is a directory or a regular file, as placeholders are. */
static int open_plain(int parent, const char *name, struct stat *status)
{
	if (fstatat(parent, name, status, AT_SYMLINK_NOFOLLOW) < 0)
		return -1;
	if (!S_ISDIR(status->st_mode) && !S_ISREG(status->st_mode))
		return errno = ENXIO, -1;
	return openat(parent, name, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
}

/* Returns the length of the text that it was made with, or -1 if it is not marked. */
static ssize_t read_mark(int file)
{
	return fgetxattr(file, PLACEHOLDER_MARK, NULL, 0);
}

static mode_t current_umask(void)
{
	const mode_t mask = umask(0);

	umask(mask);
	return mask;
}

/* Whatever the umask, anyone may read it: git dies on one that it cannot, as any UID. */
static int make(int parent, const char *name, const char *text)
{
	const mode_t mask = umask(current_umask() & 022);
	const int result = text ? 0 : mkdirat(parent, name, 0777);
	AUTO_CLOSE int file =
		text ? openat(parent, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666) : -1;

	umask(mask);
	if (!text)
		return result;
	return file < 0 ? -1 : fd_write_all(file, text, strlen(text));
}

/* It becomes the user's, with the mode that the user would have given it. */
static void hand_over(int file, const struct stat *status)
{
	const mode_t mask = current_umask();

	fremovexattr(file, PLACEHOLDER_MARK);
	if (mask & ~022 &&
	    (status->st_mode & 0777) == ((S_ISDIR(status->st_mode) ? 0777 : 0666) & ~(mask & 022)))
		fchmod(file, status->st_mode & ALLPERMS & ~mask);
}

static int make_and_mark(struct leases *leases, struct lease *lease, const char *text,
			 struct error *err)
{
	AUTO_CLOSE int parent = fd_open_exact(path_parent(&leases->arena, lease->path), O_PATH);
	const char *name = path_name(lease->path);
	struct stat status;

	if (parent < 0 || fstat(parent, &status) < 0 || make(parent, name, text) < 0) {
		if (errno == EEXIST)
			return 0;
		error_errno(err, "cannot make a placeholder at %s", lease->path);
		return err->code == ENOENT ? error_classify(err, ERROR_HOST_CHANGED) : -err->code;
	}
	lease->inode = status.st_ino;
	if (lsetxattr(path_join(&leases->arena, fd_link(parent).path, name), PLACEHOLDER_MARK, text,
		      text ? strlen(text) : 0, 0) == 0)
		leases_revise(leases, lease);
	return 0;
}

int lease_take_placeholder(struct leases *leases, const struct host_op *op, struct error *err)
{
	struct lease lease = {.kind = LEASE_PLACEHOLDER,
			      .path = op->path,
			      .earlier = LEASE_NOTHING,
			      .granted = op->text ? (int)strlen(op->text) : LEASE_NOTHING};
	struct stat status;

	TRY(leases_lock(leases, &lease, err));
	if (op->is_ban) {
		lease.granted = LEASE_ANY_FILE;
		return leases_hold(leases, &lease, NULL, err);
	}

	const bool makes = !op->is_optional && lstat(op->path, &status) < 0 && errno == ENOENT;
	const bool is_marked = !makes && lgetxattr(op->path, PLACEHOLDER_MARK, NULL, 0) >= 0;

	/* What is there may be the placeholder of another sandbox, which may end before this one.
	 */
	if (!makes && !is_marked && !leases_exist(leases, &lease, NULL))
		return 0;
	if (is_marked)
		lease.inode = LEASE_ANY_DIRECTORY;
	claims_open(&leases->claims, path_parent(&leases->arena, op->path));
	TRY(leases_hold(leases, &lease, NULL, err));
	return makes ? make_and_mark(leases, &lease, op->text, err) : 0;
}

/* The lease's directory, after one above it was renamed while no one held the lease; or -1. */
static int find_renamed(struct arena *arena, const char *directory, ino_t inode)
{
	const char *above = directory;
	const char *rest = NULL;
	struct stat status;

	for (; !text_equal(above, "/") && lstat(above, &status) < 0;
	     above = path_parent(arena, above))
		rest = path_beneath(directory, above);

	const text_list names =
		rest ? fd_list_directory(arena, AT_FDCWD, above, "") : (text_list){0};

	for (size_t i = 0; i < names.count && i < MOST_SIBLINGS; i++) {
		AUTO_CLOSE int found = fd_open_exact(
			path_join(arena, path_join(arena, above, names.items[i]), rest), O_PATH);

		if (fstat(found, &status) == 0 && status.st_ino == inode)
			return fd_take(&found);
	}
	return errno = ENOENT, -1;
}

static bool holds_placeholder(int directory)
{
	AUTO_ARENA struct arena arena = {0};
	const text_list names = fd_list_directory(&arena, directory, ".", "");
	struct stat status;

	LIST_EACH(name, names) {
		AUTO_CLOSE int file = open_plain(directory, *name, &status);

		if (read_mark(file) >= 0)
			return true;
	}
	return false;
}

/* One that the user has filled since is the user's. */
static enum undo_result remove_unused(const struct lease *lease, int parent, const char *name)
{
	struct stat status;
	AUTO_CLOSE int found = open_plain(parent, name, &status);

	if (found < 0)
		return lease_undo_failure();

	const bool is_directory = S_ISDIR(status.st_mode);
	const ssize_t size = lease->inode ? read_mark(found) : lease->granted;

	if (lease->inode && size < 0)
		return lease_undo_failure();
	if (!lease->inode && is_directory != (size == LEASE_NOTHING))
		return UNDO_DONE;
	if (claims_exist(parent, name))
		return UNDO_LATER;
	if (is_directory || status.st_size <= size) {
		if (unlinkat(parent, name, is_directory ? AT_REMOVEDIR : 0) == 0)
			return UNDO_DONE;
		if (lease_undo_failure() == UNDO_LATER)
			return UNDO_LATER;
	}
	if (is_directory && holds_placeholder(found))
		return UNDO_IN_USE;
	hand_over(found, &status);
	return is_directory && !lease->inode ? UNDO_IN_USE : UNDO_DONE;
}

enum undo_result lease_undo_placeholder(const struct lease *lease)
{
	AUTO_ARENA struct arena arena = {0};
	const char *directory = path_parent(&arena, lease->path);
	const char *name = path_name(lease->path);
	AUTO_CLOSE int parent = fd_open_exact(directory, O_PATH);

	if (parent < 0 && errno == ENOENT && lease->inode)
		parent = find_renamed(&arena, directory, lease->inode);
	if (parent < 0)
		return lease_undo_failure();
	if (lease->granted != LEASE_ANY_FILE)
		return remove_unused(lease, parent, name);
	if (unlinkat(parent, name, 0) == 0 ||
	    (errno == EISDIR && unlinkat(parent, name, AT_REMOVEDIR) == 0))
		return UNDO_DONE;
	return lease_undo_failure();
}
