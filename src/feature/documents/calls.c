/* The kernel's requests. It has checked each name: none has a slash, or is "." or "..". */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "feature/documents/server.h"

/* For this long, reads of an open file do not ask again whether the host has changed it. */
#define STATUS_SECONDS 0.02

/* A directory's names, as they were when the command began to read it. */
struct listing {
	struct arena arena;
	text_list names;
};

static void reply_result(fuse_req_t request, int result)
{
	fuse_reply_err(request, result < 0 ? -result : 0);
}

static int find(const struct inode *parent, const char *name, struct inode **node)
{
	struct document *document = document_at(parent, name);

	if (!document && journal_at(parent, name))
		return journal_find(name, node);
	return document ? document_find(document, node)
			: inode_hold(openat(parent->path, name, O_PATH | O_NOFOLLOW | O_CLOEXEC),
				     node);
}

/* The kernel remembers nothing but directories, so the host's changes show at once. */
static int describe(struct inode *node, struct fuse_entry_param *entry)
{
	*entry = (struct fuse_entry_param){.ino = (uintptr_t)node};
	TRY(inode_status(node, &entry->attr));
	entry->entry_timeout = S_ISDIR(entry->attr.st_mode);
	node->uses++;
	return 0;
}

/* Answers with what is at NAME, unless RESULT is a failure. */
static void reply_entry(fuse_req_t request, fuse_ino_t parent, const char *name, int result)
{
	AUTO_INODE struct inode *node = NULL;
	struct fuse_entry_param entry;

	if (result < 0 || (result = find(inode_of(parent), name, &node)) < 0 ||
	    (result = describe(node, &entry)) < 0)
		reply_result(request, result);
	else
		fuse_reply_entry(request, &entry);
}

static void serve_lookup(fuse_req_t request, fuse_ino_t parent, const char *name)
{
	reply_entry(request, parent, name, 0);
}

static void serve_forget(fuse_req_t request, fuse_ino_t number, uint64_t lookups)
{
	inode_forget(inode_of(number), lookups);
	fuse_reply_none(request);
}

static void reply_status(fuse_req_t request, const struct inode *node, int result)
{
	struct stat status;

	if (result < 0 || (result = inode_status(node, &status)) < 0)
		reply_result(request, result);
	else
		fuse_reply_attr(request, &status, S_ISREG(status.st_mode) ? STATUS_SECONDS : 0);
}

static void serve_getattr(fuse_req_t request, fuse_ino_t number, struct fuse_file_info *file)
{
	reply_status(request, inode_of(number), 0);
}

/* Every file shows as the command's own, so no owner is changed. */
static int set_status(struct inode *node, const struct stat *wanted, int fields, pid_t process,
		      uint64_t handle)
{
	struct timespec times[2];

	if (fields & FUSE_SET_ATTR_SIZE &&
	    (wanted->st_size > 0 || !draft_replaces(node, process, handle)))
		TRY(or_errno(node->writer_count > 0
				     ? ftruncate(node->fd, wanted->st_size)
				     : truncate(own_link(node->path).path, wanted->st_size)));
	if (fields & FUSE_SET_ATTR_MODE)
		TRY(or_errno(chmod(own_link(node->path).path,
				   wanted->st_mode & (ACCESSPERMS | S_ISVTX))));
	served_times(wanted, fields, times);
	return or_errno(utimensat(node->path, "", times, AT_EMPTY_PATH));
}

static void serve_setattr(fuse_req_t request, fuse_ino_t number, struct stat *wanted, int fields,
			  struct fuse_file_info *file)
{
	struct inode *node = inode_of(number);

	/* O_TRUNC comes without the handle that has just been opened. */
	reply_status(request, node,
		     set_status(node, wanted, fields, fuse_req_ctx(request)->pid,
				file ? file->fh : node->newest_writer));
}

static void serve_access(fuse_req_t request, fuse_ino_t number, int mode)
{
	reply_result(request, or_errno(access(own_link(inode_of(number)->path).path, mode)));
}

static void serve_readlink(fuse_req_t request, fuse_ino_t number)
{
	char text[PATH_MAX + 1] = "";

	if (readlinkat(inode_of(number)->path, "", text, PATH_MAX) < 0)
		fuse_reply_err(request, errno);
	else
		fuse_reply_readlink(request, text);
}

static bool leads_to_host(const struct inode *parent, const char *name)
{
	return document_at(parent, name) || journal_at(parent, name);
}

/* For a request that makes NAME as anything but a regular file. Returns the directory. */
static int prepare_to_make(fuse_req_t request, fuse_ino_t parent, const char *name)
{
	umask(fuse_req_ctx(request)->umask);
	return leads_to_host(inode_of(parent), name) ? -EPERM : inode_of(parent)->path;
}

static void serve_mknod(fuse_req_t request, fuse_ino_t parent, const char *name, mode_t mode,
			dev_t device)
{
	const int at = prepare_to_make(request, parent, name);

	reply_entry(request, parent, name,
		    at < 0 ? at : or_errno(mknodat(at, name, mode & (S_IFMT | ACCESSPERMS), 0)));
}

static void serve_mkdir(fuse_req_t request, fuse_ino_t parent, const char *name, mode_t mode)
{
	const int at = prepare_to_make(request, parent, name);

	reply_entry(request, parent, name, at < 0 ? at : or_errno(mkdirat(at, name, mode)));
}

static void serve_symlink(fuse_req_t request, const char *text, fuse_ino_t parent, const char *name)
{
	const int at = prepare_to_make(request, parent, name);

	reply_entry(request, parent, name, at < 0 ? at : or_errno(symlinkat(text, at, name)));
}

static int add_name(struct inode *node, const struct inode *parent, const char *name)
{
	struct document *document = document_at(parent, name);

	if (document)
		return document_save(document, node);
	if (journal_at(parent, name))
		return -EPERM;
	if (!node->document)
		return or_errno(linkat(AT_FDCWD, own_link(node->path).path, parent->path, name,
				       AT_SYMLINK_FOLLOW));

	AUTO_CLOSE int copy = document_back_up(node, parent, name);

	return copy < 0 ? copy : 0;
}

static void serve_link(fuse_req_t request, fuse_ino_t number, fuse_ino_t parent, const char *name)
{
	reply_entry(request, parent, name, add_name(inode_of(number), inode_of(parent), name));
}

static int remove_name(const struct inode *parent, const char *name)
{
	struct document *document = document_at(parent, name);

	if (document)
		return document_remove(document);
	return journal_at(parent, name) ? journal_remove(name)
					: or_errno(unlinkat(parent->path, name, 0));
}

static void serve_unlink(fuse_req_t request, fuse_ino_t parent, const char *name)
{
	reply_result(request, remove_name(inode_of(parent), name));
}

static void serve_rmdir(fuse_req_t request, fuse_ino_t parent, const char *name)
{
	reply_result(request, or_errno(unlinkat(inode_of(parent)->path, name, AT_REMOVEDIR)));
}

/* The kernel goes on using the node under its new name, so that must follow the contents. */
static int move(const struct inode *parent, const char *name, const struct inode *new_parent,
		const char *new_name, unsigned int flags)
{
	struct document *from = document_at(parent, name);
	struct document *to = document_at(new_parent, new_name);
	AUTO_INODE struct inode *node = NULL;

	/* mv then copies it. */
	if (journal_at(parent, name) || journal_at(new_parent, new_name))
		return -EXDEV;
	if (!from && !to)
		return or_errno(renameat2(parent->path, name, new_parent->path, new_name, flags));
	if (!server.writes || flags & ~(unsigned int)RENAME_NOREPLACE)
		return server.writes ? -EINVAL : -EROFS;
	TRY(find(parent, name, &node));
	if (to) {
		TRY(document_save(to, node));
		TRY(remove_name(parent, name));
		node->document = to;
		return 0;
	}

	AUTO_CLOSE int copy = document_back_up(node, new_parent, new_name);

	TRY(copy);
	TRY(document_remove(from));
	return inode_become(node, copy);
}

static void serve_rename(fuse_req_t request, fuse_ino_t parent, const char *name,
			 fuse_ino_t new_parent, const char *new_name, unsigned int flags)
{
	reply_result(request, move(inode_of(parent), name, inode_of(new_parent), new_name, flags));
}

/* A handle is a number of its own, whose lowest bit says whether it writes. Takes FD over. */
static void add_handle(struct inode *node, int fd, struct fuse_file_info *file)
{
	static uint64_t count;
	const bool writes = (file->flags & O_ACCMODE) != O_RDONLY;

	if (node->writer_count > 0)
		close(fd);
	else
		fd_replace(&node->fd, fd);
	node->open_count++;
	node->writer_count += writes;
	file->fh = ++count << 1 | writes;
	if (writes)
		node->newest_writer = file->fh;
}

static void serve_open(fuse_req_t request, fuse_ino_t number, struct fuse_file_info *file)
{
	struct inode *node = inode_of(number);
	AUTO_CLOSE int fd =
		reopen(node->path, (file->flags & O_ACCMODE) == O_RDONLY ? O_RDONLY : O_RDWR);
	const int result = fd < 0 ? fd : journal_claim(node);

	if (result < 0) {
		reply_result(request, result);
		return;
	}
	add_handle(node, fd_take(&fd), file);
	fuse_reply_open(request, file);
}

/* On ESTALE the kernel looks again, and opens the file that has appeared. */
static int create(const struct inode *parent, const char *name, mode_t mode, int flags,
		  const struct fuse_ctx *caller, struct inode **node)
{
	struct document *document = document_at(parent, name);
	const bool is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
	const bool is_journal = !is_nameless && journal_at(parent, name);
	const int taken = flags & O_EXCL ? -EEXIST : -ESTALE;

	if (document)
		return document_find(document, node) == 0
			       ? taken
			       : draft_create(document, mode & ~caller->umask, caller->pid, node);
	umask(caller->umask);

	AUTO_CLOSE int fd =
		or_errno(openat(is_journal ? server.host : parent->path, is_nameless ? "." : name,
				O_RDWR | O_CLOEXEC | (is_nameless ? O_TMPFILE : O_CREAT | O_EXCL),
				mode & ACCESSPERMS));

	if (fd == -EEXIST)
		return taken;
	TRY(fd);
	TRY(inode_hold(open(own_link(fd).path, O_PATH | O_CLOEXEC), node));
	if (is_journal)
		journal_note(*node, name);
	TRY(journal_claim(*node));
	return fd_take(&fd);
}

static void serve_create(fuse_req_t request, fuse_ino_t parent, const char *name, mode_t mode,
			 struct fuse_file_info *file)
{
	AUTO_INODE struct inode *node = NULL;
	AUTO_CLOSE int fd =
		create(inode_of(parent), name, mode, file->flags, fuse_req_ctx(request), &node);
	struct fuse_entry_param entry;
	const int result = fd < 0 ? fd : describe(node, &entry);

	if (result < 0) {
		reply_result(request, result);
		return;
	}
	add_handle(node, fd_take(&fd), file);
	if (draft_of(node))
		draft_of(node)->handle = file->fh;
	fuse_reply_create(request, &entry, file);
}

static void serve_read(fuse_req_t request, fuse_ino_t number, size_t size, off_t offset,
		       struct fuse_file_info *file)
{
	served_reply_read(request, inode_of(number)->fd, size, offset);
}

static void serve_write(fuse_req_t request, fuse_ino_t number, const char *bytes, size_t size,
			off_t offset, struct fuse_file_info *file)
{
	served_reply_write(request, served_write(inode_of(number)->fd,
						 (struct bytes){.start = bytes, .size = size},
						 offset, served_appends(file)));
}

static void serve_fsync(fuse_req_t request, fuse_ino_t number, int only_data,
			struct fuse_file_info *file)
{
	struct inode *node = inode_of(number);
	const int result = draft_of(node) ? document_save(node->document, node) : 0;

	reply_result(request, result < 0 ? result : or_errno(fsync(node->fd)));
}

static bool writes_draft(const struct inode *node, const struct fuse_file_info *file)
{
	return draft_of(node) && draft_of(node)->handle == file->fh;
}

static void serve_flush(fuse_req_t request, fuse_ino_t number, struct fuse_file_info *file)
{
	struct inode *node = inode_of(number);
	const int result =
		writes_draft(node, file) ? draft_flush(node, fuse_req_ctx(request)->pid) : 0;

	locks_drop(node, file, false);
	reply_result(request, result);
}

static void serve_release(fuse_req_t request, fuse_ino_t number, struct fuse_file_info *file)
{
	struct inode *node = inode_of(number);

	node->writer_count -= file->fh & 1;
	if (writes_draft(node, file) || (draft_of(node) && node->writer_count == 0))
		draft_end(node, true);
	locks_drop(node, file, true);
	if (--node->open_count == 0) {
		fd_close(&node->fd);
		fd_close(&node->claim);
	}
	reply_result(request, 0);
}

static struct listing *listing_of(const struct fuse_file_info *file)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives back what we gave it. */
	return (struct listing *)(uintptr_t)file->fh;
}

static void serve_opendir(fuse_req_t request, fuse_ino_t number, struct fuse_file_info *file)
{
	file->fh = (uintptr_t)served_needed(calloc(1, sizeof(struct listing)));
	fuse_reply_open(request, file);
}

static bool is_documents(const struct inode *directory, const char *name)
{
	LIST_EACH(document, server.documents)
		if (directory == &server.top && (*document)->draft.node &&
		    text_equal((*document)->draft.name, name))
			return true;
	return leads_to_host(directory, name);
}

static int list(const struct inode *directory, struct listing *listing)
{
	struct arena *arena = &listing->arena;

	arena_free(arena);
	listing->names = text_split(arena, ". ..", " ");

	const text_list own = fd_list_directory(arena, directory->path, ".", "");

	TRY(-errno);
	LIST_EACH(name, own)
		if (!is_documents(directory, *name))
			LIST_ADD(arena, listing->names, *name);
	if (directory != &server.top)
		return 0;
	LIST_EACH(document, server.documents) {
		const text_list journals = journal_names(arena, *document);

		LIST_ADD(arena, listing->names, (*document)->name);
		LIST_EACH(name, journals)
			if (journal_at(directory, *name) && !document_at(directory, *name))
				LIST_ADD(arena, listing->names, *name);
	}
	return 0;
}

static void serve_readdir(fuse_req_t request, fuse_ino_t number, size_t size, off_t offset,
			  struct fuse_file_info *file)
{
	const struct inode *directory = inode_of(number);
	struct listing *listing = listing_of(file);
	const int result = offset == 0 ? list(directory, listing) : 0;
	AUTO_ARENA struct arena arena = {0};
	char *shown = arena_alloc(&arena, size);
	size_t used = 0;

	for (size_t i = (size_t)offset; i < listing->names.count; i++) {
		const char *name = listing->names.items[i];
		struct stat status = {.st_ino = FUSE_ROOT_ID, .st_mode = S_IFDIR};
		AUTO_INODE struct inode *node = NULL;

		if (i >= 2 && (find(directory, name, &node) < 0 || inode_status(node, &status) < 0))
			continue;

		const size_t needed = fuse_add_direntry(request, shown + used, size - used, name,
							&status, (off_t)i + 1);

		if (needed > size - used)
			break;
		used += needed;
	}
	if (result < 0)
		reply_result(request, result);
	else
		fuse_reply_buf(request, shown, used);
}

static void serve_releasedir(fuse_req_t request, fuse_ino_t number, struct fuse_file_info *file)
{
	arena_free(&listing_of(file)->arena);
	free(listing_of(file));
	reply_result(request, 0);
}

static void serve_statfs(fuse_req_t request, fuse_ino_t number)
{
	const struct inode *node = inode_of(number);

	served_reply_statfs(request, node == &server.top ? server.host : node->path);
}

const struct fuse_lowlevel_ops document_calls = {
	.init = served_negotiate,
	.lookup = serve_lookup,
	.forget = serve_forget,
	.getattr = serve_getattr,
	.setattr = serve_setattr,
	.access = serve_access,
	.readlink = serve_readlink,
	.mknod = serve_mknod,
	.mkdir = serve_mkdir,
	.symlink = serve_symlink,
	.link = serve_link,
	.unlink = serve_unlink,
	.rmdir = serve_rmdir,
	.rename = serve_rename,
	.open = serve_open,
	.create = serve_create,
	.read = serve_read,
	.write = serve_write,
	.fsync = serve_fsync,
	.flush = serve_flush,
	.release = serve_release,
	.opendir = serve_opendir,
	.readdir = serve_readdir,
	.releasedir = serve_releasedir,
	.statfs = serve_statfs,
	.getlk = serve_getlk,
	.setlk = serve_setlk,
	.flock = serve_flock,
};
