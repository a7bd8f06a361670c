/* Makes room for a new name in a read-only directory, as for --ro-at app.conf /etc/app.conf. */
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "mount/builder.h"

static int carry_over(int from, int to, const char *name)
{
	char link[PATH_MAX] = "";
	struct stat status;

	if (readlinkat(from, name, link, sizeof(link) - 1) > 0)
		return symlinkat(link, to, name);

	AUTO_CLOSE int tree = source_clone(from, name);

	if (tree < 0 || fstat(tree, &status) < 0)
		return errno == ENOENT ? 0 : -1;
	if ((S_ISDIR(status.st_mode) ? mkdirat(to, name, 0) : mknodat(to, name, S_IFREG, 0)) < 0)
		return -1;
	return move_mount(tree, "", to, name, MOVE_MOUNT_F_EMPTY_PATH);
}

static int carry_all_over(DIR *listing, int to)
{
	for (;;) {
		errno = 0;

		const struct dirent *entry = readdir(listing);

		if (!entry)
			return errno ? -1 : 0;
		if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, "..") &&
		    carry_over(dirfd(listing), to, entry->d_name) < 0)
			return -1;
	}
}

int graft_directory(struct builder *builder, int *directory)
{
	AUTO_CLOSE int covered = openat(*directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	AUTO_CLOSE int cover = covered < 0 ? -1 : source_private_directory(builder, 0755);

	if (cover < 0 || move_mount(cover, "", *directory, "",
				    MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH) < 0)
		return -1;

	DIR *listing = fdopendir(covered);

	if (!listing)
		return -1;
	fd_take(&covered);

	int result = carry_all_over(listing, cover);

	closedir(listing);
	if (result < 0)
		return -1;
	fd_replace(directory, fcntl(cover, F_DUPFD_CLOEXEC, 0));
	LIST_ADD(&builder->arena, builder->unsealed, fd_take(&cover));
	return *directory < 0 ? -1 : 0;
}
