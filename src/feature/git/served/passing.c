/*
 * Git replaces a file by removing it and making it anew, and stops halfway if it cannot. In a
 * protected directory both succeed while git holds the lock of an index, and change nothing.
 * A file that git adds there becomes a stand-in: a note that only the sandbox has, and that no
 * listing shows. Without it, the next `commit -a` would record a deletion.
 */
#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/beneath.h"
#include "base/text.h"
#include "feature/git/served/volume.h"

enum {
	MOST_STAND_INS = 10000
};

struct stand_in {
	const char *path;
	mode_t mode; /* 0 once it is removed. */
};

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

static int compare_stand_ins(const void *left, const void *right)
{
	return strcmp(((const struct stand_in *)left)->path,
		      ((const struct stand_in *)right)->path);
}

static struct stand_in *find_stand_in(const struct spot *spot)
{
	struct stand_in *const *found = tfind(&(struct stand_in){.path = spot->path},
					      &spot->volume->stand_ins, compare_stand_ins);

	return found ? *found : NULL;
}

static void describe(struct spot *spot, int fd)
{
	statx(fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_BTIME, &spot->status);
	spot->status.stx_nlink = 1;
}

void passing_show_stand_in(struct spot *spot)
{
	const struct stand_in *stand_in = find_stand_in(spot);

	spot->is_stand_in = stand_in && stand_in->mode;
	if (!spot->is_stand_in)
		return;
	describe(spot, spot->volume->lock_note);
	spot->status.stx_mode = (uint16_t)stand_in->mode;
}

bool passing_adds(struct spot *spot, mode_t mode)
{
	struct volume *volume = spot->volume;
	struct stand_in *stand_in = find_stand_in(spot);

	if (!guard_is_protected(volume->guard) || spot->status.stx_mode || !holds_an_index(spot) ||
	    (!stand_in && volume->stand_in_count == MOST_STAND_INS))
		return false;
	if (!stand_in) {
		stand_in = arena_alloc(&volume->arena, sizeof(*stand_in));
		stand_in->path = arena_text(&volume->arena, spot->path);
		served_needed(tsearch(stand_in, &volume->stand_ins, compare_stand_ins));
		volume->stand_in_count++;
	}
	stand_in->mode = mode;
	refuse(spot, &(struct git_entry){.kind = GIT_REFUSED});
	passing_show_stand_in(spot);
	return true;
}

bool passing_begins(struct spot *spot, pid_t process)
{
	struct volume *volume = spot->volume;

	if (!guard_is_protected(volume->guard) || !S_ISREG(spot->status.stx_mode) ||
	    !holds_an_index(spot))
		return false;
	if (spot->is_stand_in)
		find_stand_in(spot)->mode = 0;
	free(volume->passed_path);
	volume->passed_path = served_needed(strdup(spot->path));
	volume->passed_for = process;
	if (spot->node)
		node_move(volume, spot->node, NULL, NULL);
	return true;
}

bool passing_is_due(struct spot *spot, pid_t process)
{
	return spot->status.stx_mode && process == spot->volume->passed_for &&
	       text_equal(spot->path, spot->volume->passed_path) && holds_an_index(spot);
}

/* Git takes a size of 0 in its index for unknown, and so asks the filter of tracked.c. */
int passing_create(struct spot *spot)
{
	struct volume *volume = spot->volume;
	const int fd = fcntl(volume->empty, F_DUPFD_CLOEXEC, 0);

	if (fd < 0)
		return -errno;
	volume->passed_for = -1;
	describe(spot, fd);
	if (spot->node)
		node_move(volume, spot->node, NULL, NULL);
	spot->node = NULL;
	node_open(spot_hold(spot), fd, false);
	node_move(volume, spot->node, NULL, NULL);
	spot->node->drops_writes = true;
	return 0;
}
