/* The host's file is never removed, and what takes its place is whole. */
#include <errno.h>
#include <fcntl.h>
#include <linux/limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/message.h"
#include "base/path.h"
#include "base/sparse.h"
#include "base/text.h"
#include "feature/documents/server.h"

enum {
	/* In /proc/PID/stat, counted from after the name. */
	FLAGS_FIELD = 6,
	EXIT_CODE_FIELD = 49,
	FLAG_EXITING = 4,
};

static void *by_name; /* For tsearch(). */

static int compare_names(const void *left, const void *right)
{
	return strcmp(((const struct document *)left)->name,
		      ((const struct document *)right)->name);
}

struct document *document_at(const struct inode *parent, const char *name)
{
	struct document **found = tfind(&(struct document){.name = name}, &by_name, compare_names);

	return parent == &server.top && found ? *found : NULL;
}

/* Whatever else the host has put there, a link for one, was not shared. */
int open_host(const char *name, struct stat *status)
{
	AUTO_CLOSE int fd = openat(server.host, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);

	*status = (struct stat){0};
	if (fd < 0 || fstat(fd, status) < 0)
		return -errno;
	return S_ISREG(status->st_mode) ? fd_take(&fd) : -ENOENT;
}

int document_add(const char *name)
{
	AUTO_CLOSE int fd = open_host(name, &(struct stat){0});

	TRY(fd);
	if (document_at(&server.top, name))
		return 0;

	struct document *document = arena_alloc(&server.arena, sizeof(*document));

	*document = (struct document){.name = arena_text(&server.arena, name),
				      .is_database = journals_are_kept_by(name),
				      .removed = -1};
	LIST_ADD(&server.arena, server.documents, document);
	served_needed(tsearch(document, &by_name, compare_names));
	return 0;
}

int document_find(struct document *document, struct inode **node)
{
	struct stat status;
	struct stat removed;

	if (document->draft.node) {
		(*node = document->draft.node)->uses++;
		return 0;
	}

	AUTO_CLOSE int fd = open_host(document->name, &status);

	TRY(fd);
	if (document->removed >= 0 && fstat(document->removed, &removed) == 0 &&
	    removed.st_ino == status.st_ino)
		return -ENOENT;
	TRY(inode_hold(fd_take(&fd), node));
	(*node)->document = document;
	return 0;
}

/* It fails unless the command may write to the host's file, or there is none. */
static int open_to_save(const struct document *document, int *old)
{
	struct stat status;
	AUTO_CLOSE int path = open_host(document->name, &status);

	if (!server.writes)
		return -EROFS;
	if (path == -ENOENT)
		return status.st_mode ? -EPERM : 0;
	TRY(path);
	return *old = reopen(path, O_RDWR);
}

/* Makes a file whose NAME is PREFIX, a random number, and as much of the REST as fits. */
static int create_unique(int directory, const char *prefix, const char *rest, mode_t mode,
			 char name[NAME_MAX + 1])
{
	uint32_t number = 0;

	TRY(or_errno((int)getrandom(&number, sizeof(number), 0)));
	snprintf(name, NAME_MAX + 1, "%s%08x%s%.200s", prefix, number, *rest ? "-" : "", rest);
	umask(0);
	return or_errno(openat(directory, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode));
}

/* Editors notice another's change by the time, so that is copied too. */
static int fill(int to, const struct inode *node)
{
	AUTO_CLOSE int from = node->fd >= 0 ? or_errno(fcntl(node->fd, F_DUPFD_CLOEXEC, 0))
					    : reopen(node->path, O_RDONLY);
	struct stat status;

	TRY(from);
	if (fstat(from, &status) < 0 || ftruncate(to, 0) < 0 ||
	    sparse_copy(from, to, status.st_size) < 0)
		return -errno;
	futimens(to, (struct timespec[]){status.st_atim, status.st_mtim});
	return 0;
}

/* Fails with EPERM unless the same people can then use TO as can use OLD. */
static int copy_access(int old, int to)
{
	static const char acl[] = "system.posix_acl_access";
	static char names[XATTR_LIST_MAX];
	static char value[XATTR_SIZE_MAX];
	const ssize_t length = flistxattr(old, names, sizeof(names));
	struct stat wanted;
	struct stat made;

	fremovexattr(to, acl);
	for (const char *name = names; name < names + length; name += strlen(name) + 1) {
		const ssize_t size = fgetxattr(old, name, value, sizeof(value));

		if ((size < 0 || fsetxattr(to, name, value, (size_t)size, 0) < 0) &&
		    text_equal(name, acl))
			return -EPERM;
	}
	if (fstat(old, &wanted) < 0 || fstat(to, &made) < 0)
		return -errno;
	/* FAT has one mode for all files, and refuses to change it. */
	return made.st_uid == wanted.st_uid && made.st_gid == wanted.st_gid &&
			       (made.st_mode == wanted.st_mode ||
				fchmod(to, wanted.st_mode & ACCESSPERMS) == 0)
		       ? 0
		       : -EPERM;
}

/* OLD is -1 if the host has no file. Returns the new one open. */
static int replace(const struct document *document, int old, const struct inode *node, mode_t mode)
{
	char name[NAME_MAX + 1];
	AUTO_CLOSE int fd = create_unique(server.host, ".fortify-", "",
					  old < 0 ? mode & DEFFILEMODE : S_IRUSR | S_IWUSR, name);

	TRY(fd);

	int result = old < 0 ? 0 : copy_access(old, fd);

	if (result == 0)
		result = fill(fd, node);
	if (result == 0 &&
	    (fsync(fd) < 0 || renameat(server.host, name, server.host, document->name) < 0))
		result = -errno;
	if (result < 0)
		unlinkat(server.host, name, 0);
	return result < 0 ? result : fd_take(&fd);
}

/* The room is taken first, so that a full disk does not leave half of each version. */
static int overwrite(int *old, const struct inode *node, off_t size)
{
	if (size > 0 && fallocate(*old, FALLOC_FL_KEEP_SIZE, 0, size) < 0 &&
	    error_is_full_disk(errno))
		return -errno;
	TRY(fill(*old, node));
	TRY(or_errno(fsync(*old)));
	return fd_take(old);
}

static void forget_draft(struct document *document, bool is_kept)
{
	if (!document->draft.node)
		return;
	if (!is_kept)
		unlinkat(server.top.path, document->draft.name, 0);
	fd_close(&document->draft.emptied);
	inode_release(&document->draft.node);
}

/* What the command still writes to the version that has lost the name is no save. */
static void disown(struct document *document)
{
	AUTO_INODE struct inode *node = NULL;

	if (document_find(document, &node) == 0)
		node->document = NULL;
}

/* Another file at the name would be without the links and the locks of the OLD one. */
static bool must_stay(const struct document *document, const struct inode *node, int old)
{
	struct stat status;

	return node == document->draft.node && document->draft.emptied >= 0 && old >= 0 &&
	       (locks_are_on(node) || (fstat(old, &status) == 0 && status.st_nlink > 1));
}

int document_save(struct document *document, struct inode *node)
{
	AUTO_INODE struct inode *former = NULL;
	AUTO_CLOSE int old = -1;
	struct stat status;

	TRY(inode_status(node, &status));
	if (!S_ISREG(status.st_mode))
		return -EPERM;
	TRY(open_to_save(document, &old));
	document_find(document, &former);

	AUTO_CLOSE int saved = must_stay(document, node, old)
				       ? -EPERM
				       : replace(document, old, node, status.st_mode);

	if (old >= 0 && (saved == -EPERM || saved == -EACCES || saved == -EBUSY || saved == -EROFS))
		saved = overwrite(&old, node, status.st_size);
	TRY(saved);
	TRY(inode_become(node, saved));
	if (former)
		former->document = NULL;
	node->document = document;
	fd_close(&document->removed);
	forget_draft(document, false);
	return 0;
}

int document_back_up(const struct inode *node, const struct inode *parent, const char *name)
{
	char first_name[NAME_MAX + 1];
	struct stat status;

	TRY(inode_status(node, &status));

	AUTO_CLOSE int fd = create_unique(parent->path, ".fortify-", "",
					  status.st_mode & ACCESSPERMS, first_name);

	TRY(fd);

	int result = fill(fd, node);

	if (result == 0)
		result = or_errno(renameat(parent->path, first_name, parent->path, name));
	if (result < 0)
		unlinkat(parent->path, first_name, 0);
	return result < 0 ? result : fd_take(&fd);
}

int document_remove(struct document *document)
{
	if (!server.writes)
		return -EROFS;
	disown(document);
	forget_draft(document, false);
	fd_close(&document->removed);
	document->removed = open_host(document->name, &(struct stat){0});
	return 0;
}

/* Its name has no dot in front, so that a rescue keeps it. */
static int open_draft(struct document *document, mode_t mode, pid_t writer)
{
	AUTO_CLOSE int old = -1;

	TRY(open_to_save(document, &old));
	document->draft = (struct draft){.writer = writer, .emptied = -1};
	return create_unique(server.top.path, "unsaved-", document->name, mode & ACCESSPERMS,
			     document->draft.name);
}

int draft_create(struct document *document, mode_t mode, pid_t writer, struct inode **node)
{
	AUTO_CLOSE int fd = open_draft(document, mode, writer);

	TRY(fd);
	TRY(inode_hold(open(own_link(fd).path, O_PATH | O_CLOEXEC), node));
	(*node)->document = document;
	(*node)->uses++;
	document->draft.node = *node;
	return fd_take(&fd);
}

bool draft_replaces(struct inode *node, pid_t writer, uint64_t handle)
{
	struct document *document = node->document;
	struct stat status;

	if (!document || document->draft.node || node->writer_count == 0 ||
	    inode_status(node, &status) < 0 || status.st_size == 0)
		return false;

	AUTO_CLOSE int emptied = fcntl(node->path, F_DUPFD_CLOEXEC, 0);
	AUTO_CLOSE int fd = emptied < 0 ? -1 : open_draft(document, status.st_mode, writer);

	if (fd < 0 || inode_become(node, fd) < 0)
		return false;
	node->uses++;
	document->draft.node = node;
	document->draft.handle = handle;
	document->draft.emptied = fd_take(&emptied);
	return true;
}

struct draft *draft_of(const struct inode *node)
{
	return node->document && node->document->draft.node == node ? &node->document->draft : NULL;
}

/* One of the numbers in /proc/PID/stat; 0 if it cannot be read. */
static long read_field(pid_t process, size_t index)
{
	AUTO_ARENA struct arena arena = {0};
	const char *line =
		fd_read_file(&arena, arena_format(&arena, "/%d/stat", process), PATH_MAX, NULL);
	const char *rest = line ? strrchr(line, ')') : NULL;
	const text_list fields = text_split(&arena, rest ? rest + 1 : "", " \n");

	return index < fields.count ? strtol(fields.items[index], NULL, 10) : 0;
}

/* A shell closes one descriptor of a file as soon as it has copied that. */
static bool may_hold(pid_t process, const char *name)
{
	AUTO_ARENA struct arena arena = {0};
	const char *directory = arena_format(&arena, "/%d/fd", process);
	const text_list numbers = fd_list_directory(&arena, AT_FDCWD, directory, "");

	if (errno)
		return !(read_field(process, FLAGS_FIELD) & FLAG_EXITING);
	LIST_EACH(number, numbers) {
		char path[PATH_MAX] = "";

		if (readlink(path_join(&arena, directory, *number), path, sizeof(path) - 1) < 0
			    ? errno != ENOENT
			    : *path == '/' && text_equal(path_name(path), name))
			return true;
	}
	return false;
}

/* Only now can the writer be told of a failure: no one waits for the answer to a release. */
int draft_flush(struct inode *node, pid_t closer)
{
	struct draft *draft = &node->document->draft;
	struct stat status;

	/* The kernel closes the files of a killed process as it does those of any other. */
	draft->is_cut_short = WTERMSIG(read_field(closer, EXIT_CODE_FIELD)) != 0;
	TRY(inode_status(node, &status));
	if (draft->is_cut_short || status.st_size == 0 || closer != draft->writer ||
	    may_hold(closer, node->document->name))
		return 0;
	return document_save(node->document, node);
}

void draft_end(struct inode *node, bool is_whole)
{
	struct document *document = node->document;
	const struct draft *draft = &node->document->draft;
	struct stat status = {0};
	const int result =
		is_whole && !draft->is_cut_short ? document_save(document, node) : -ECANCELED;

	if (result == 0)
		return;
	inode_status(node, &status);
	if (status.st_size > 0)
		message_send_data(server.launcher, DOCUMENT_UNSAVED, -result, draft->name,
				  strlen(draft->name));
	node->document = NULL;
	fd_close(&document->removed);
	forget_draft(document, status.st_size > 0);
}
