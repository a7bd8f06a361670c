/*
 * Git replaces a file by removing it and making it anew, and stops halfway if it cannot. In a
 * protected directory both succeed while git holds the lock of an index, and change nothing.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/beneath.h"
#include "base/text.h"
#include "feature/git/served/volume.h"

static bool holds_an_index(struct spot *spot)
{
	LIST_EACH(volume, *spot->volume->all)
		LIST_EACH(owner, (*volume)->guard->own) {
			const struct node *lock =
				node_at(*volume, beneath_join(&spot->arena, *owner, "index.lock"));

			if (lock && lock->is_own)
				return true;
		}
	return false;
}

bool passing_begins(struct spot *spot, pid_t process)
{
	struct volume *volume = spot->volume;

	if (!guard_is_protected(volume->guard) || !S_ISREG(spot->status.stx_mode) ||
	    !holds_an_index(spot))
		return false;
	free(volume->passed_path);
	volume->passed_path = served_needed(strdup(spot->path));
	volume->passed_for = process;
	if (spot->node)
		node_move(volume, spot->node, NULL, NULL);
	return true;
}

bool passing_is_due(struct spot *spot, pid_t process)
{
	return process == spot->volume->passed_for &&
	       text_equal(spot->path, spot->volume->passed_path) && holds_an_index(spot);
}

/* Git takes a size of 0 in its index for unknown, and so asks the filter of tracked.c. */
int passing_create(struct spot *spot)
{
	struct volume *volume = spot->volume;
	const int fd = fcntl(volume->empty, F_DUPFD_CLOEXEC, 0);

	if (fd < 0)
		return -errno;
	*volume->passed_path = '\0';
	statx(fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS, &spot->status);
	spot->status.stx_nlink = 1;
	if (spot->node)
		node_move(volume, spot->node, NULL, NULL);
	spot->node = NULL;
	node_open(spot_hold(spot), fd, false);
	node_move(volume, spot->node, NULL, NULL);
	spot->node->drops_writes = true;
	return 0;
}
