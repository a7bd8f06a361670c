/* Looking into a stage, or into the directory beneath it, without being led anywhere else. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/text.h"
#include "feature/stage/changes.h"
#include "feature/stage/overlay_marks.h"

bool changes_choose(const text_list *chosen, const char *path)
{
	return chosen->count == 0 || beneath_any(path, chosen);
}

bool changes_hold_back(const struct changes *changes, const char *place, bool *chosen)
{
	bool was_chosen = false;

	LIST_EACH(change, changes->all) {
		if (!beneath_rest(change->path, place))
			continue;
		was_chosen |= change->letter && chosen[change - changes->all.items];
		chosen[change - changes->all.items] = false;
	}
	return was_chosen;
}

bool changes_is_opaque(int upper, const char *path)
{
	AUTO_CLOSE int directory = beneath_open(upper, path, O_RDONLY | O_DIRECTORY);
	char value = 0;

	return fgetxattr(directory, OVERLAY_OPAQUE, &value, 1) == 1 && value == 'y';
}

void change_count_add(struct change_count *count, const struct change *change)
{
	if (!change_is_listed(change))
		return;
	if (text_after(change->path, ".git/"))
		count->has_git = true;
	else
		count->outside_git++;
}

const char *change_count_describe(struct arena *arena, const struct change_count *count)
{
	if (count->has_git && count->outside_git == 0)
		return "an update of .git";
	return arena_format(arena, "%zu change%s%s", count->outside_git,
			    count->outside_git == 1 ? "" : "s",
			    count->has_git ? " and an update of .git" : "");
}

int changes_look(int directory, const char *name, struct version *entry)
{
	struct stat status;

	*entry = (struct version){0};
	if (directory < 0)
		return 0;
	if (fstatat(directory, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
		return errno == ENOENT ? 0 : -1;
	*entry = (struct version){.mode = status.st_mode,
				  .owner = status.st_uid,
				  .group = status.st_gid,
				  .links = status.st_nlink,
				  .inode = status.st_ino,
				  .size = status.st_size,
				  .modified = clock_nanoseconds(status.st_mtim),
				  .changed = clock_nanoseconds(status.st_ctim)};
	return 0;
}
