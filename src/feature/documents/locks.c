/*
 * Locks are taken on the real files, so that they hold against the host and other sandboxes. Each
 * owner gets an open file description of its own, which the kernel then keeps apart.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "feature/documents/server.h"

struct holder {
	const struct inode *node;
	uint64_t owner, handle;
	int fd;
};

struct wish {
	fuse_req_t request;
	fuse_ino_t number;
	int fd;
	int operation; /* For flock(); 0 for a range. */
	struct flock range;
	bool waits;
};

static LIST(struct holder) holders;
static LIST(struct wish) waiting;

static int descriptor_for(fuse_ino_t number, const struct fuse_file_info *file)
{
	const struct inode *node = inode_of(number);

	LIST_EACH(holder, holders)
		if (holder->node == node && holder->owner == file->lock_owner)
			return holder->fd;

	const struct draft *draft = draft_of(node);
	const int path = draft && draft->emptied >= 0 ? draft->emptied : node->path;
	int fd = reopen(path, O_RDWR);

	if (fd < 0)
		TRY(fd = reopen(path, O_RDONLY));
	LIST_ADD(&server.arena, holders,
		 (struct holder){
			 .node = node, .owner = file->lock_owner, .handle = file->fh, .fd = fd});
	return fd;
}

/* The server must not wait for a lock itself. Returns whether the wish is answered. */
static bool try_lock(struct wish *wish)
{
	int result = wish->fd;

	wish->range.l_pid = 0;
	if (result >= 0)
		result = or_errno(wish->operation ? flock(wish->fd, wish->operation | LOCK_NB)
						  : fcntl(wish->fd, F_OFD_SETLK, &wish->range));
	if (result == -EAGAIN && wish->waits) {
		if (!fuse_req_interrupted(wish->request))
			return false;
		result = -EINTR;
	}
	/* The next read must show what the last holder has written. */
	fuse_lowlevel_notify_inval_inode(server.session, wish->number, -1, 0);
	fuse_reply_err(wish->request, -result);
	return true;
}

static void ask(struct wish wish)
{
	if (!try_lock(&wish))
		LIST_ADD(&server.arena, waiting, wish);
}

bool locks_retry(void)
{
	size_t kept = 0;

	LIST_EACH(wish, waiting)
		if (!try_lock(wish))
			waiting.items[kept++] = *wish;
	waiting.count = kept;
	return kept > 0;
}

void serve_setlk(fuse_req_t request, fuse_ino_t number, struct fuse_file_info *file,
		 struct flock *range, int waits)
{
	ask((struct wish){.request = request,
			  .number = number,
			  .fd = descriptor_for(number, file),
			  .range = *range,
			  .waits = waits});
}

void serve_flock(fuse_req_t request, fuse_ino_t number, struct fuse_file_info *file, int operation)
{
	ask((struct wish){.request = request,
			  .number = number,
			  .fd = descriptor_for(number, file),
			  .operation = operation,
			  .waits = !(operation & LOCK_NB)});
}

void serve_getlk(fuse_req_t request, fuse_ino_t number, struct fuse_file_info *file,
		 struct flock *range)
{
	const int fd = descriptor_for(number, file);

	range->l_pid = 0;
	if (fd < 0 || fcntl(fd, F_OFD_GETLK, range) < 0)
		fuse_reply_err(request, fd < 0 ? -fd : errno);
	else
		fuse_reply_lock(request, range);
}

void locks_drop(const struct inode *node, const struct fuse_file_info *file, bool is_released)
{
	size_t kept = 0;

	LIST_EACH(holder, holders) {
		if (holder->node != node || (is_released ? holder->handle != file->fh
							 : holder->owner != file->lock_owner)) {
			holders.items[kept++] = *holder;
			continue;
		}
		LIST_EACH(wish, waiting)
			if (wish->fd == holder->fd)
				wish->fd = -EINTR;
		close(holder->fd);
	}
	holders.count = kept;
}

bool locks_are_on(const struct inode *node)
{
	LIST_EACH(holder, holders)
		if (holder->node == node)
			return true;
	return false;
}
