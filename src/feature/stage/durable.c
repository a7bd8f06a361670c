#include "feature/stage/durable.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/text.h"
#include "base/tree_walk.h"

enum {
	/* syncfs() is quicker for many, but also waits for all that other programs have written. */
	MOST_SINGLY = 200
};

static bool find_changed(struct arena *arena, const char *top, int64_t since, bool shares_files,
			 text_list *paths)
{
	AUTO_FTS FTS *walk = tree_walk_open(top, FTS_XDEV | FTS_NOCHDIR);
	bool is_whole = walk;

	for (FTSENT *entry; is_whole && (entry = fts_read(walk));) {
		const struct stat *status = entry->fts_statp;
		const bool is_directory = entry->fts_info == FTS_D;

		is_whole = !tree_walk_has_failed(entry) && paths->count < MOST_SINGLY;
		if (shares_files && is_directory && text_equal(entry->fts_name, "objects"))
			fts_set(walk, entry, FTS_SKIP);
		else if ((is_directory ||
			  (entry->fts_info == FTS_F && (!shares_files || status->st_nlink == 1))) &&
			 status->st_ctim.tv_sec >= since / CLOCK_SECOND - 1)
			LIST_ADD(arena, *paths, arena_text(arena, entry->fts_path));
	}
	return is_whole;
}

static int start_writing(int file)
{
	sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE);
	return 0;
}

static int for_each(const text_list *paths, int (*call)(int file))
{
	LIST_EACH(path, *paths) {
		AUTO_CLOSE int file = fd_open_exact(*path, O_RDONLY | O_NONBLOCK);

		if (file < 0 || call(file) < 0)
			return -1;
	}
	return 0;
}

/* With all writes begun at once, the first fsync() does most of the others' work. */
int durable_sync_tree(const char *top, int64_t since, bool shares_files, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int directory = fd_open_exact(top, O_RDONLY | O_DIRECTORY);
	text_list paths = {0};

	if (directory < 0 && errno == ENOENT)
		return 0;
	if (find_changed(&arena, top, since, shares_files, &paths) &&
			    for_each(&paths, start_writing) == 0
		    ? for_each(&paths, fsync) < 0
		    : syncfs(directory) < 0)
		return error_errno(err, "cannot write the stage to the disk");
	return 0;
}

const char *durable_boot_id(void)
{
	static char id[40];
	AUTO_CLOSE int file =
		*id ? -1 : open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);

	if (file >= 0 && read(file, id, sizeof(id) - 1) > 0)
		id[strcspn(id, "\n")] = '\0';
	return id;
}
