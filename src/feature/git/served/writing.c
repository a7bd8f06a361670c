/* The requests that change what a file holds. Each is judged by the name that the file has then. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "feature/git/served/volume.h"

enum {
	LARGEST_JUDGED_NOTE = 4 << 20
};

int may_write(struct spot *spot, const struct git_entry *entry)
{
	if (entry->kind == GIT_BUSY)
		return -EEXIST;
	if (entry->kind == GIT_DROPPED)
		return -EPERM;
	if (entry->kind == GIT_DRAFT)
		return !spot->status.stx_mode || (spot->node && spot->node->is_own) ? 0 : -EACCES;
	if (!entry->is_foreign &&
	    (entry->kind == GIT_NOTE || entry->kind == GIT_KEPT || entry->kind == GIT_LOG))
		return 0;
	return refuse(spot, entry);
}

/* `git init` finds out by the settings whether the file system has executable files. */
static mode_t allowed_mode(const struct git_entry *entry, mode_t mode)
{
	if (entry->is_free)
		return mode & ACCESSPERMS;
	return S_IRUSR |
	       (mode & (DEFFILEMODE | (entry->content == CONTENT_SETTINGS ? S_IXUSR : 0)));
}

static int create(struct spot *spot, mode_t mode, const struct fuse_file_info *file)
{
	const struct git_entry entry = spot_entry(spot, false);

	/* The host was quicker. On ESTALE the kernel looks again, and opens that file. */
	if (spot->status.stx_mode)
		return file->flags & O_EXCL ? -EEXIST : -ESTALE;
	TRY(may_write(spot, &entry));

	AUTO_CLOSE int fd =
		openat(spot->directory, spot->name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
		       allowed_mode(&entry, mode));

	if (fd < 0)
		return errno == EEXIST && !(file->flags & O_EXCL) ? -ESTALE : -errno;
	if (statx(fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, &spot->status) < 0)
		return -errno;
	node_open(spot_hold(spot), fd_take(&fd), true);
	node_set_own(spot->volume, spot->node, entry.kind == GIT_DRAFT);
	return 0;
}

void serve_create(fuse_req_t request, fuse_ino_t parent, const char *name, mode_t mode,
		  struct fuse_file_info *file)
{
	AUTO_SPOT struct spot spot = {0};
	int result = spot_open(&spot, fuse_req_userdata(request), node_of(request, parent), name);

	umask(fuse_req_ctx(request)->umask & ~(mode_t)S_IRWXU);
	if (result == 0)
		result = passing_is_due(&spot, fuse_req_ctx(request)->pid) ||
					 passing_adds(&spot, S_IFREG | (mode & 0755))
				 ? passing_create(&spot)
				 : create(&spot, mode, file);
	reply_entry(request, &spot, result, file);
	if (result == 0)
		node_release(spot.volume, spot.node, 1);
}

int replace(struct spot *spot, struct node *node, mode_t mode, struct bytes bytes,
	    unsigned int flags)
{
	const char *draft = arena_format(&spot->arena, "%s.%d.lock", spot->name, getpid());
	AUTO_CLOSE int fd =
		openat(spot->directory, draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd < 0)
		return -errno;
	if (fchmod(fd, mode & ACCESSPERMS) < 0 || fd_write_all(fd, bytes.start, bytes.size) < 0 ||
	    statx(fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, &spot->status) < 0 ||
	    renameat2(spot->directory, draft, spot->directory, spot->name, flags) < 0) {
		const int error = errno;

		unlinkat(spot->directory, draft, 0);
		return -error;
	}
	node_become(node, &spot->status);
	if (node->open_count > 0)
		fd_replace(&node->fd, fd_take(&fd));
	return 0;
}

/* Puts PATCH at OFFSET. If it CUTS, the file ends there. */
static int edit_judged(struct spot *spot, const struct git_entry *entry, struct bytes patch,
		       off_t offset, bool cuts)
{
	AUTO_CLOSE int fd = openat(spot->directory, spot->name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
	const size_t end = (size_t)offset + patch.size;
	struct bytes bytes;

	TRY(read_whole(&spot->arena, fd, entry->content, &bytes));

	const size_t size = cuts || end > bytes.size ? end : bytes.size;

	if (size > LARGEST_JUDGED_NOTE)
		return -EFBIG;

	char *text = arena_alloc(&spot->arena, size + 1);

	memcpy(text, bytes.start, size < bytes.size ? size : bytes.size);
	memcpy(text + offset, patch.start, patch.size);
	bytes = (struct bytes){.start = text, .size = size};

	const int verdict = size > 0 ? judge(spot, entry, &bytes) : 0;

	/* The host's git would die of an empty one. */
	if (verdict < 0 && entry->content == CONTENT_GITFILE && spot->status.stx_size == 0)
		unlinkat(spot->directory, spot->name, 0);
	TRY(verdict);
	/* A reader on the host must not find the start of one text with the end of another. */
	return replace(spot, spot->node, spot->status.stx_mode, bytes, 0);
}

static bool is_judged(const struct git_entry *entry)
{
	return entry->content != CONTENT_ANY;
}

static bool is_deleted(const struct node *node)
{
	struct stat status;

	return node->is_writable && fstat(node->fd, &status) == 0 && status.st_nlink == 0;
}

static ssize_t write_node(struct volume *volume, struct node *node, struct bytes bytes,
			  off_t offset, bool appends)
{
	AUTO_SPOT struct spot spot = {0};
	const int found = spot_open_node(&spot, volume, node);

	if (node->drops_writes)
		return (ssize_t)bytes.size;
	if (found < 0 && !is_deleted(node))
		return found;
	if (found == 0) {
		const struct git_entry entry = spot_entry(&spot, false);

		TRY(may_write(&spot, &entry));
		appends |= entry.kind == GIT_LOG;
		if (is_judged(&entry)) {
			TRY(edit_judged(&spot, &entry, bytes,
					appends ? (off_t)spot.status.stx_size : offset, false));
			return (ssize_t)bytes.size;
		}
	}
	return served_write(node->fd, bytes, offset, appends);
}

void serve_write(fuse_req_t request, fuse_ino_t number, const char *bytes, size_t size,
		 off_t offset, struct fuse_file_info *file)
{
	const ssize_t written = write_node(fuse_req_userdata(request), node_of(request, number),
					   (struct bytes){.start = bytes, .size = size}, offset,
					   served_appends(file));

	served_reply_write(request, written);
}

static int resize(struct spot *spot, const struct git_entry *entry, off_t size)
{
	if ((uint64_t)size == spot->status.stx_size)
		return 0;
	TRY(may_write(spot, entry));
	if (entry->kind == GIT_LOG)
		return refuse(spot, entry);
	if (is_judged(entry))
		return edit_judged(spot, entry, (struct bytes){.start = ""}, size, true);

	AUTO_CLOSE int fd = spot->node->is_writable ? -1
						    : openat(spot->directory, spot->name,
							     O_WRONLY | O_NOFOLLOW | O_CLOEXEC);
	struct stat status;

	if (fd >= 0 && (fstat(fd, &status) < 0 || status.st_ino != spot->node->inode))
		return -ESTALE;
	return ftruncate(spot->node->is_writable ? spot->node->fd : fd, size) < 0 ? -errno : 0;
}

/*
 * On a file that the command may not write, a change of mode succeeds and changes nothing. Only an
 * object can be made younger, which keeps git from pruning it.
 */
static int set_mode_and_times(struct spot *spot, const struct git_entry *entry,
			      const struct stat *wanted, int fields)
{
	const bool is_directory = S_ISDIR(spot->status.stx_mode);
	const bool is_open = spot->node->is_own || entry->is_free ||
			     (entry->kind == GIT_NOTE && !entry->is_foreign);
	struct timespec times[2];
	const bool is_trial = entry->kind == GIT_VALUE && entry->content == CONTENT_SETTINGS &&
			      ((wanted->st_mode ^ spot->status.stx_mode) & ALLPERMS) == S_IXUSR;

	if (fields & FUSE_SET_ATTR_MODE &&
	    (is_open || is_trial || (is_directory && entry->kind == GIT_FOLDER))) {
		AUTO_CLOSE int fd = openat(spot->directory, spot->name,
					   O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
		const mode_t inherited = spot->status.stx_mode & S_ISGID;

		if (fd < 0 ||
		    fchmod(fd, is_directory ? (wanted->st_mode & ACCESSPERMS) | S_IRWXU | inherited
					    : allowed_mode(entry, wanted->st_mode) | S_IRUSR) < 0)
			return -errno;
	} else if (fields & FUSE_SET_ATTR_MODE && entry->kind <= GIT_HOOK) {
		return refuse(spot, entry);
	}
	if (!(fields & (FUSE_SET_ATTR_ATIME | FUSE_SET_ATTR_MTIME)) || entry->kind == GIT_KEPT ||
	    entry->kind == GIT_LOG)
		return 0;
	if (!is_open && entry->kind != GIT_OBJECT)
		return -EPERM;
	served_times(wanted, fields, times);
	return utimensat(spot->directory, spot->name, is_open ? times : NULL, AT_SYMLINK_NOFOLLOW) <
			       0
		       ? -errno
		       : 0;
}

static int set_status(struct volume *volume, struct node *node, const struct stat *wanted,
		      int fields)
{
	AUTO_SPOT struct spot spot = {0};
	const int found = spot_open_node(&spot, volume, node);

	if (found < 0 && is_deleted(node))
		return fields & FUSE_SET_ATTR_SIZE && ftruncate(node->fd, wanted->st_size) < 0
			       ? -errno
			       : 0;
	TRY(found);
	if (node == &volume->root)
		return 0;

	const struct git_entry entry = spot_entry(&spot, S_ISDIR(node->type));

	if (fields & FUSE_SET_ATTR_SIZE)
		TRY(resize(&spot, &entry, wanted->st_size));
	return set_mode_and_times(&spot, &entry, wanted, fields);
}

void serve_setattr(fuse_req_t request, fuse_ino_t number, struct stat *wanted, int fields,
		   struct fuse_file_info *file)
{
	const int result =
		set_status(fuse_req_userdata(request), node_of(request, number), wanted, fields);

	if (result < 0)
		fuse_reply_err(request, -result);
	else
		reply_status(request, number, file);
}
