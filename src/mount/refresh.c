/*
 * An overlay remembers each name that was looked up in it, and does not hear of the host's changes.
 * Reconfiguring it, though nothing changes, makes it forget those that are not in use.
 */
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>

#include "base/mount_table.h"
#include "base/text.h"
#include "mount/upkeep.h"

/* A graft can cover an overlay, and then shows it at each of its entries. */
void refresh_find_views(struct upkeep *upkeep)
{
	AUTO_ARENA struct arena arena = {0};
	const mount_table table = mount_table_read(&arena, upkeep->own_proc, "mounts");
	LIST(dev_t) known = {0};

	LIST_EACH(view, upkeep->views)
		fd_close(view);
	upkeep->views.count = 0;
	LIST_EACH(entry, table) {
		AUTO_CLOSE int root = text_equal(entry->source, VIEW_SOURCE)
					      ? open(entry->path, O_PATH | O_NOFOLLOW | O_CLOEXEC)
					      : -1;
		struct statfs filesystem;
		struct stat status;
		bool is_new = fstatfs(root, &filesystem) == 0 &&
			      filesystem.f_type == OVERLAYFS_SUPER_MAGIC &&
			      filesystem.f_flags & ST_RDONLY && fstat(root, &status) == 0;

		LIST_EACH(device, known)
			is_new = is_new && *device != status.st_dev;
		if (!is_new)
			continue;
		LIST_ADD(&arena, known, status.st_dev);
		LIST_ADD(&upkeep->watched.arena, upkeep->views, fd_take(&root));
	}
}

void refresh_views(const struct upkeep *upkeep)
{
	LIST_EACH(view, upkeep->views) {
		AUTO_CLOSE int context = fspick(*view, "", FSPICK_CLOEXEC | FSPICK_EMPTY_PATH);

		if (fsconfig(context, FSCONFIG_SET_FLAG, "ro", NULL, 0) == 0)
			fsconfig(context, FSCONFIG_CMD_RECONFIGURE, NULL, NULL, 0);
	}
}
