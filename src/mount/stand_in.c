/*
 * `git clean` and `git stash -u` fail on an empty directory that they cannot remove. So inside, an
 * empty protected directory, such as a placeholder, is stood in for by one that git ignores.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/mount.h>

#include "base/kernel.h"
#include "mount/upkeep.h"

#define DIRECTORY "stand-in"
#define IGNORE_FILE ".gitignore"
#define IGNORE_ALL "*\n"

bool stand_in_fits(int place)
{
	AUTO_CLOSE int directory = openat(place, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	AUTO_ARENA struct arena arena = {0};

	return directory >= 0 && fd_list_directory(&arena, directory, ".", "").count == 0 &&
	       errno == 0;
}

int stand_in_fill(int directory)
{
	AUTO_CLOSE int file = openat(directory, IGNORE_FILE, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);

	return file < 0 ? -1 : fd_write_all(file, IGNORE_ALL, sizeof(IGNORE_ALL) - 1);
}

int stand_in_lay(struct builder *builder, int place)
{
	const int scaffold = builder->scaffold.fd;

	if (mkdirat(scaffold, DIRECTORY, 0755) == 0) {
		AUTO_CLOSE int directory = openat(scaffold, DIRECTORY, O_PATH | O_CLOEXEC);

		if (stand_in_fill(directory) < 0)
			return -1;
	}
	return cover_with_copy(builder, scaffold, DIRECTORY, place);
}

/* In the keeper's own copy of the tree, the stand-in is simply taken off. */
static int uncover(struct upkeep *upkeep, const char *path)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int parent =
		kernel_openat2(upkeep->own_root, path_parent(&arena, path), O_PATH | O_CLOEXEC,
			       RESOLVE_IN_ROOT | RESOLVE_NO_SYMLINKS);

	if (fchdir(parent) < 0)
		return -1;
	umount2(path_name(path), MNT_DETACH | UMOUNT_NOFOLLOW);
	return openat(parent, path_name(path), O_PATH | O_NOFOLLOW | O_DIRECTORY | O_CLOEXEC);
}

int stand_in_look_beneath(struct upkeep *upkeep, const struct watch_node *node,
			  const struct sight *sight, struct sight *beneath)
{
	const struct builder *builder = &upkeep->builder;
	struct stat status;

	if (upkeep->own_root < 0 ||
	    fstatat(sight->fd, IGNORE_FILE, &status, AT_SYMLINK_NOFOLLOW) < 0 ||
	    status.st_size != sizeof(IGNORE_ALL) - 1 || builder_enter(builder->own_namespace) < 0)
		return 0;

	const bool is_seen = sight_take(beneath, uncover(upkeep, node->path)) == 0;

	if (builder_enter(builder->sandbox_namespace) < 0)
		return -1;
	return is_seen && (beneath->status.stx_ino != sight->status.stx_ino ||
			   beneath->status.stx_dev_minor != sight->status.stx_dev_minor ||
			   beneath->status.stx_dev_major != sight->status.stx_dev_major);
}
