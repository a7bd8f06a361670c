/* The requests that change nothing. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/text.h"
#include "feature/git/served/volume.h"

/* For how many seconds the kernel may remember an answer. */
enum {
	BRIEFLY = 1,
	FOR_LONG = 600
};

/* A commit looks at the object of every directory. Git copes with one that is gone when it opens
 * it. */
static bool is_lasting(struct spot *spot)
{
	const bool is_directory = S_ISDIR(spot->status.stx_mode);

	return spot->path && strstr(spot->path, "objects/") && !spot->volume->guard->is_work_tree &&
	       (is_directory || spot_entry(spot, false).kind == GIT_OBJECT);
}

static double status_timeout(struct spot *spot)
{
	if (S_ISDIR(spot->status.stx_mode))
		return 0;
	return is_lasting(spot) ? FOR_LONG : BRIEFLY;
}

/* The name of any other file is looked up each time, so the host's changes show at once. */
static double name_timeout(struct spot *spot)
{
	if (is_lasting(spot))
		return FOR_LONG;
	return S_ISDIR(spot->status.stx_mode) ? BRIEFLY : 0;
}

void reply_entry(fuse_req_t request, struct spot *spot, int result, struct fuse_file_info *file)
{
	if (result < 0 || !spot->status.stx_mode) {
		fuse_reply_err(request, result < 0 ? -result : ENOENT);
		return;
	}

	const struct fuse_entry_param entry = {.ino = (uintptr_t)spot_hold(spot),
					       .attr = served_status(&spot->status),
					       .attr_timeout = status_timeout(spot),
					       .entry_timeout = name_timeout(spot)};

	if (file)
		fuse_reply_create(request, &entry, file);
	else
		fuse_reply_entry(request, &entry);
}

static void serve_lookup(fuse_req_t request, fuse_ino_t parent, const char *name)
{
	AUTO_SPOT struct spot spot = {0};
	const int result =
		spot_open(&spot, fuse_req_userdata(request), node_of(request, parent), name);

	if (result == 0 && passing_is_due(&spot, fuse_req_ctx(request)->pid))
		spot.status.stx_mode = 0;
	reply_entry(request, &spot, result, NULL);
}

static void serve_forget(fuse_req_t request, fuse_ino_t number, uint64_t lookups)
{
	node_release(fuse_req_userdata(request), node_of(request, number), lookups);
	fuse_reply_none(request);
}

void reply_status(fuse_req_t request, fuse_ino_t number, struct fuse_file_info *file)
{
	AUTO_SPOT struct spot spot = {0};
	struct node *node = node_of(request, number);
	const int result = spot_open_node(&spot, fuse_req_userdata(request), node);

	if (result < 0 && statx(node->fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS, &spot.status) < 0) {
		fuse_reply_err(request, -result);
		return;
	}

	const struct stat shown = served_status(&spot.status);

	fuse_reply_attr(request, &shown, status_timeout(&spot));
}

static void serve_access(fuse_req_t request, fuse_ino_t number, int mode)
{
	AUTO_SPOT struct spot spot = {0};
	int result = spot_open_node(&spot, fuse_req_userdata(request), node_of(request, number));

	if (result == 0 && faccessat(spot.directory, spot.name, mode, 0) < 0 &&
	    !spot_is_lock_note(&spot))
		result = -errno;
	if (result == 0 && mode & W_OK && S_ISREG(spot.status.stx_mode)) {
		const struct git_entry entry = spot_entry(&spot, false);

		if (entry.kind <= GIT_HOOK || entry.kind == GIT_VALUE || entry.is_foreign)
			result = -EACCES;
	}
	fuse_reply_err(request, -result);
}

static void serve_readlink(fuse_req_t request, fuse_ino_t number)
{
	AUTO_SPOT struct spot spot = {0};
	char text[PATH_MAX + 1] = "";
	const int result =
		spot_open_node(&spot, fuse_req_userdata(request), node_of(request, number));

	if (result < 0 || readlinkat(spot.directory, spot.name, text, PATH_MAX) < 0)
		fuse_reply_err(request, result < 0 ? -result : errno);
	else
		fuse_reply_readlink(request, text);
}

void node_open(struct node *node, int fd, bool is_writable)
{
	node->open_count++;
	if (node->is_writable) {
		close(fd);
		return;
	}
	fd_replace(&node->fd, fd);
	node->is_writable = is_writable;
}

/* The host may replace the file between the look and the opening. */
static int open_spot(struct spot *spot, int flags)
{
	if (guard_hides(spot->volume->guard, spot->path))
		return -EACCES;

	AUTO_CLOSE int fd = spot_is_lock_note(spot) || spot->is_stand_in
				    ? fcntl(spot->volume->lock_note, F_DUPFD_CLOEXEC, 0)
				    : openat(spot->directory, spot->name,
					     flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	const struct node *node = spot->node;

	if (fd < 0)
		return -errno;
	TRY(spot_look(spot));
	return spot->node == node ? fd_take(&fd) : -ESTALE;
}

static int open_file(struct spot *spot, struct fuse_file_info *file)
{
	const bool writes = (file->flags & O_ACCMODE) != O_RDONLY;
	const struct git_entry entry = spot_entry(spot, false);

	if (writes)
		TRY(may_write(spot, &entry));

	const int fd = open_spot(spot, writes ? O_RDWR : O_RDONLY);

	TRY(fd);
	node_open(spot->node, fd, writes);
	/* Git never changes these in place. If an editor does, the kernel sees their times change.
	 */
	file->keep_cache = entry.kind == GIT_OBJECT || entry.kind == GIT_VALUE;
	return 0;
}

static void serve_open(fuse_req_t request, fuse_ino_t number, struct fuse_file_info *file)
{
	AUTO_SPOT struct spot spot = {0};
	int result = spot_open_node(&spot, fuse_req_userdata(request), node_of(request, number));

	if (result == 0)
		result = open_file(&spot, file);
	if (result < 0)
		fuse_reply_err(request, -result);
	else
		fuse_reply_open(request, file);
}

static void serve_release(fuse_req_t request, fuse_ino_t number, struct fuse_file_info *file)
{
	struct node *node = node_of(request, number);

	if (--node->open_count == 0) {
		fd_close(&node->fd);
		node->is_writable = false;
	}
	fuse_reply_err(request, 0);
}

static bool is_todo(struct arena *arena, const struct volume *volume, const struct node *node)
{
	const char *path = strstr(node->name, "todo") ? node_path(arena, volume, node) : NULL;

	return path && !volume->guard->is_work_tree &&
	       list_find_file(arena, path).content == CONTENT_TODO;
}

static void serve_read(fuse_req_t request, fuse_ino_t number, size_t size, off_t offset,
		       struct fuse_file_info *file)
{
	AUTO_ARENA struct arena arena = {0};
	const struct node *node = node_of(request, number);
	struct bytes text;

	if (is_todo(&arena, fuse_req_userdata(request), node) &&
	    read_whole(&arena, node->fd, CONTENT_TODO, &text) == 0) {
		const size_t left = (size_t)offset < text.size ? text.size - (size_t)offset : 0;

		fuse_reply_buf(request, text.start + text.size - left, size < left ? size : left);
		return;
	}
	served_reply_read(request, node->fd, size, offset);
}

static void serve_fsync(fuse_req_t request, fuse_ino_t number, int only_data,
			struct fuse_file_info *file)
{
	fuse_reply_err(request, fsync(node_of(request, number)->fd) < 0 ? errno : 0);
}

static void serve_opendir(fuse_req_t request, fuse_ino_t number, struct fuse_file_info *file)
{
	AUTO_SPOT struct spot spot = {0};
	int fd = spot_open_node(&spot, fuse_req_userdata(request), node_of(request, number));

	if (fd == 0)
		fd = open_spot(&spot, O_RDONLY | O_DIRECTORY);
	file->fh = (uint64_t)fd;
	if (fd < 0)
		fuse_reply_err(request, -fd);
	else
		fuse_reply_open(request, file);
}

static void serve_readdir(fuse_req_t request, fuse_ino_t number, size_t size, off_t offset,
			  struct fuse_file_info *file)
{
	const struct volume *volume = fuse_req_userdata(request);
	const bool has_own_folder = number == FUSE_ROOT_ID && !volume->guard->is_work_tree;
	AUTO_ARENA struct arena arena = {0};
	char *found = arena_alloc(&arena, size);
	char *shown = arena_alloc(&arena, size);
	const ssize_t length = lseek((int)file->fh, offset, SEEK_SET) < 0
				       ? -1
				       : getdents64((int)file->fh, found, size);
	size_t used = 0;

	for (ssize_t at = 0; at < length;) {
		const struct dirent64 *each = (const void *)(found + at);
		const struct stat status = {.st_ino = each->d_ino, .st_mode = DTTOIF(each->d_type)};

		at += each->d_reclen;
		if (has_own_folder && text_equal(each->d_name, GIT_OWN_FOLDER))
			continue;

		const size_t needed = fuse_add_direntry(
			request, shown + used, size - used,
			packs_shown_name(&arena, node_of(request, number), each->d_name), &status,
			each->d_off);

		if (needed > size - used)
			break;
		used += needed;
	}
	if (length < 0)
		fuse_reply_err(request, errno);
	else
		fuse_reply_buf(request, shown, used);
}

static void serve_releasedir(fuse_req_t request, fuse_ino_t number, struct fuse_file_info *file)
{
	close((int)file->fh);
	fuse_reply_err(request, 0);
}

static void serve_statfs(fuse_req_t request, fuse_ino_t number)
{
	const struct volume *volume = fuse_req_userdata(request);

	served_reply_statfs(request, volume->top);
}

/* Without hard links, git renames its objects into place. */
const struct fuse_lowlevel_ops served_calls = {
	.init = served_negotiate,
	.lookup = serve_lookup,
	.forget = serve_forget,
	.getattr = reply_status,
	.access = serve_access,
	.readlink = serve_readlink,
	.open = serve_open,
	.read = serve_read,
	.fsync = serve_fsync,
	.release = serve_release,
	.opendir = serve_opendir,
	.readdir = serve_readdir,
	.releasedir = serve_releasedir,
	.statfs = serve_statfs,
	.create = serve_create,
	.write = serve_write,
	.setattr = serve_setattr,
	.mkdir = serve_mkdir,
	.symlink = serve_symlink,
	.unlink = serve_unlink,
	.rmdir = serve_rmdir,
	.rename = serve_rename,
};
