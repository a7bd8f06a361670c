#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "feature/documents/server.h"

static void *nodes; /* For tsearch(). */

static int compare_keys(const void *left, const void *right)
{
	return memcmp(left, right, sizeof(struct inode_key));
}

static int read_key(int fd, struct inode_key *key)
{
	struct statx status;

	TRY(or_errno(statx(fd, "", AT_EMPTY_PATH, STATX_INO | STATX_MNT_ID, &status)));
	*key = (struct inode_key){.mount = status.stx_mnt_id,
				  .device = (uint64_t)status.stx_dev_major << 32 |
					    status.stx_dev_minor,
				  .inode = status.stx_ino};
	return 0;
}

static void unlist(const struct inode *node)
{
	struct inode **listed = tfind(node, &nodes, compare_keys);

	if (listed && *listed == node)
		tdelete(node, &nodes, compare_keys);
}

struct fd_link own_link(int fd)
{
	struct fd_link link;

	snprintf(link.path, sizeof(link.path), "/self/fd/%d", fd);
	return link;
}

struct inode *inode_of(fuse_ino_t number)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives back what we gave it. */
	return number == FUSE_ROOT_ID ? &server.top : (struct inode *)(uintptr_t)number;
}

int inode_hold(int fd, struct inode **node)
{
	static uint64_t count = FUSE_ROOT_ID;
	AUTO_CLOSE int path = fd;
	struct inode_key key = {0};

	TRY(or_errno(path));
	TRY(read_key(path, &key));

	struct inode **listed = tfind(&key, &nodes, compare_keys);

	*node = listed ? *listed : served_needed(malloc(sizeof(**node)));
	if (!listed) {
		**node = (struct inode){.key = key,
					.shown_inode = ++count,
					.path = fd_take(&path),
					.fd = -1,
					.claim = -1};
		served_needed(tsearch(*node, &nodes, compare_keys));
	}
	(*node)->uses++;
	return 0;
}

void inode_forget(struct inode *node, uint64_t uses)
{
	if (node == &server.top || (node->uses -= uses) > 0)
		return;
	unlist(node);
	close(node->path);
	free(node);
}

void inode_release(struct inode **node)
{
	if (*node)
		inode_forget(*node, 1);
	*node = NULL;
}

int inode_become(struct inode *node, int fd)
{
	AUTO_CLOSE int path = open(own_link(fd).path, O_PATH | O_CLOEXEC);
	AUTO_CLOSE int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	struct inode_key key = {0};

	if (path < 0 || copy < 0)
		return -errno;
	TRY(read_key(path, &key));
	unlist(node);
	node->key = key;
	*(struct inode **)served_needed(tsearch(node, &nodes, compare_keys)) = node;
	fd_replace(&node->path, fd_take(&path));
	if (node->open_count > 0)
		fd_replace(&node->fd, fd_take(&copy));
	return 0;
}

int inode_status(const struct inode *node, struct stat *status)
{
	struct statx found;

	TRY(or_errno(statx(node->path, "", AT_EMPTY_PATH, STATX_BASIC_STATS, &found)));
	*status = served_status(&found);
	status->st_ino = node->shown_inode;
	return 0;
}

int reopen(int path, int flags)
{
	return or_errno(open(own_link(path).path, flags | O_NONBLOCK | O_CLOEXEC));
}
