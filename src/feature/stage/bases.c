#include "feature/stage/bases.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/sort.h"
#include "base/text.h"
#include "feature/stage/durable.h"

#define BASES "bases"
/* A link, whose text is the time and the ID of the boot, or 0 for work of our own. */
#define STARTED "started"

enum {
	LARGEST_FILE = 1 << 30,
	FLAG_COVERS = 1,
	FLAG_UNSYNCED = 2,
};

static int compare_bases(const void *left, const void *right)
{
	return strcmp(((const struct base *)left)->path, ((const struct base *)right)->path);
}

/* Eight numbers in hexadecimal, each with a space after it, and the path. */
static bool parse(const char *line, struct base *base)
{
	uint64_t numbers[8];
	char *end = NULL;

	for (size_t i = 0; i < COUNT_OF(numbers); i++, line = end + 1) {
		numbers[i] = strtoull(line, &end, 16);
		if (end == line || *end != ' ')
			return false;
	}
	*base = (struct base){.path = line,
			      .mode = (mode_t)numbers[0],
			      .inode = numbers[1],
			      .links = (nlink_t)numbers[2],
			      .modified = (int64_t)numbers[3],
			      .changed = (int64_t)numbers[4],
			      .digest = numbers[5],
			      .agreed = (int64_t)numbers[6],
			      .covers = numbers[7] & FLAG_COVERS,
			      .is_unsynced = numbers[7] & FLAG_UNSYNCED,
			      .is_kept = true};
	return true;
}

int bases_read(struct arena *arena, const struct stage *stage, struct bases *bases,
	       struct error *err)
{
	const char *file = path_join(arena, stage->path, BASES);
	size_t size = 0;
	const char *bytes = fd_read_file(arena, file, LARGEST_FILE, &size);
	char started[96] = "";
	char *boot = started;

	if (!bytes && errno != ENOENT)
		return error_errno(err, "cannot read %s", file);

	const text_list lines = text_split_nuls(arena, bytes ? bytes : "", size);

	LIST_EACH(line, lines) {
		struct base base;

		if (!parse(*line, &base)) {
			error_set(err, EINVAL, "%s is damaged", file);
			return error_remedy(
				err,
				"delete it; then every file that the host has counts as a conflict");
		}
		LIST_ADD(arena, bases->all, base);
	}
	LIST_SORT(bases->all, compare_bases);
	if (readlink(path_join(arena, stage->path, STARTED), started, sizeof(started) - 1) > 0)
		bases->started = strtoll(started, &boot, 10);
	bases->was_cut = *boot && boot[1] && !text_equal(boot + 1, durable_boot_id());
	return 0;
}

const struct base *bases_find(const struct bases *bases, const char *path)
{
	return bases->all.count ? bsearch(&(struct base){.path = path}, bases->all.items,
					  bases->all.count, sizeof(struct base), compare_bases)
				: NULL;
}

int bases_mark_start(const struct stage *stage, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const char *mark = path_join(&arena, stage->path, STARTED);

	if (symlink(arena_format(&arena, "%" PRId64 " %s", clock_read(CLOCK_REALTIME),
				 durable_boot_id()),
		    mark) < 0)
		return error_errno(err, "cannot make %s", mark);
	return 0;
}

void bases_mark_work(const struct stage *stage)
{
	AUTO_ARENA struct arena arena = {0};

	/* Without the mark there can be a needless conflict, which must not stop the freeing of a
	 * full disk. */
	if (symlink("0", path_join(&arena, stage->path, STARTED)) < 0)
		return;
}

bool bases_have_work_mark(const struct stage *stage)
{
	AUTO_ARENA struct arena arena = {0};
	char text[2];

	return readlink(path_join(&arena, stage->path, STARTED), text, sizeof(text)) == 1;
}

bool bases_are_settled(const struct stage *stage)
{
	AUTO_ARENA struct arena arena = {0};
	struct bases bases = {0};
	struct version host;
	struct error ignored;

	if (bases_have_work_mark(stage) || bases_read(&arena, stage, &bases, &ignored) < 0 ||
	    bases.started)
		return false;

	AUTO_CLOSE int top = bases.all.count ? stage_open_directory(stage) : -1;

	LIST_EACH(base, bases.all)
		if (base->agreed &&
		    (changes_look(top, base->path, &host) < 0 || host.changed != base->changed))
			return false;
	return true;
}

/* What lies in a directory that the host never had needs none. */
static void print_bases(const struct changes *changes, FILE *file)
{
	bool has_unsynced = false;

	LIST_EACH(change, changes->all)
		has_unsynced |= change->is_unsynced;
	for (size_t i = 0; i < changes->all.count; i++) {
		const struct change *change = &changes->all.items[i];
		const struct base *base = &change->base;
		const bool is_merged = S_ISDIR(change->staged.mode) && S_ISDIR(change->host.mode);
		const bool is_silent = change_is_silent(change);

		if (change_is_gits(change) ||
		    (!change->letter && change->end == i + 1 && !is_silent))
			continue;
		fprintf(file, "%x %jx %jx %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %d %s%c",
			is_merged && !change->letter ? change->staged.mode : base->mode,
			(uintmax_t)base->inode, (uintmax_t)base->links, (uint64_t)base->modified,
			(uint64_t)base->changed, base->digest,
			is_silent ? (uint64_t)change->staged.changed : 0,
			(!is_merged && base->covers ? FLAG_COVERS : 0) |
				(change->is_unsynced ? FLAG_UNSYNCED : 0),
			change->path, 0);
		if (base->covers && !base->mode && !change->host.mode && !has_unsynced)
			i = change->end - 1;
	}
}

/* Writing them waits for the disk, and needs room on it. */
static bool are_written(struct arena *arena, const struct stage *stage, const char *bytes,
			size_t size)
{
	size_t old_size = 0;
	const char *old =
		fd_read_file(arena, path_join(arena, stage->path, BASES), size, &old_size);

	return old && old_size == size && memcmp(old, bytes, size) == 0;
}

int bases_write(const struct changes *changes, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const struct stage *stage = changes->stage;
	char *bytes = NULL;
	size_t size = 0;
	FILE *file = open_memstream(&bytes, &size);

	if (!file)
		return error_errno(err, "cannot list the changes");
	print_bases(changes, file);

	int result = fclose(file) == 0 ? 0 : error_errno(err, "cannot list the changes");

	if (result == 0 && size > 0 && !are_written(&arena, stage, bytes, size))
		result = stage_write_file(stage, BASES, bytes, size, err);
	free(bytes);
	TRY(result);
	if (size == 0)
		unlink(path_join(&arena, stage->path, BASES));
	unlink(path_join(&arena, stage->path, STARTED));
	if (!changes->started || !changes->was_written || changes->all.count == 0)
		return 0;

	/* If the mark came back after a power cut, the run's files would count as damaged. */
	AUTO_CLOSE int directory = fd_open_exact(stage->path, O_RDONLY);

	return fsync(directory) < 0 ? error_errno(err, "cannot write %s to the disk", stage->path)
				    : 0;
}
