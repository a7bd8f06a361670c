#include "base/mount_table.h"

#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <stdio.h>

#include "base/fd.h"

mount_table mount_table_read(struct arena *arena, int from, const char *path)
{
	int fd = openat(from, path, O_RDONLY | O_CLOEXEC);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	mount_table table = {0};
	char line[5 * PATH_MAX];
	struct mntent entry;

	if (!file) {
		fd_close(&fd);
		return table;
	}
	while (getmntent_r(file, &entry, line, sizeof(line)))
		LIST_ADD(arena, table,
			 (struct mount_entry){.source = arena_text(arena, entry.mnt_fsname),
					      .path = arena_text(arena, entry.mnt_dir)});
	fclose(file);
	return table;
}
