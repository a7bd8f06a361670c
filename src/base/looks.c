#include "base/looks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/path.h"
#include "base/text.h"

enum {
	LONGEST_SIGHT = 160
};

static struct {
	struct arena *arena;
	text_list *looks;
} record;

void looks_record(struct arena *arena, text_list *looks)
{
	record.arena = arena;
	record.looks = looks;
}

/* A new file may get the number of a deleted one, but not its time of birth. */
static void describe(enum look look, const char *path, char sight[LONGEST_SIGHT])
{
	struct statx status;

	if (statx(AT_FDCWD, path, look == LOOK_AT_NAME ? AT_SYMLINK_NOFOLLOW : 0,
		  STATX_BASIC_STATS | STATX_BTIME, &status) < 0) {
		snprintf(sight, LONGEST_SIGHT, "%c%d ", look, errno);
		return;
	}

	const struct statx_timestamp time = look == LOOK_AT_CONTENTS || S_ISLNK(status.stx_mode)
						    ? status.stx_ctime
						    : status.stx_btime;

	snprintf(sight, LONGEST_SIGHT, "%c%x:%x:%llx:%x:%x:%x:%llx.%x ", look, status.stx_dev_major,
		 status.stx_dev_minor, status.stx_ino, status.stx_mode, status.stx_uid,
		 status.stx_gid, (unsigned long long)time.tv_sec, time.tv_nsec);
}

void looks_note(enum look look, const char *path)
{
	char sight[LONGEST_SIGHT];
	const int code = errno;

	if (!record.looks || path_beneath(path, "/proc") || path_beneath(path, "/sys"))
		return;
	describe(look, path, sight);
	LIST_ADD(record.arena, *record.looks, arena_format(record.arena, "%s%s", sight, path));
	errno = code;
}

bool looks_still_hold(const text_list *looks)
{
	char sight[LONGEST_SIGHT];

	LIST_EACH(look, *looks) {
		describe((enum look) * *look, strchr(*look, ' ') + 1, sight);
		if (!text_after(*look, sight))
			return false;
	}
	return true;
}
