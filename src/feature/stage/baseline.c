#include "feature/stage/baseline.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "base/whole_file.h"
#include "feature/stage/changes.h"
#include "feature/stage/objects.h"
#include "feature/stage/overlay_marks.h"
#include "repo/layout.h"
#include "store/prune.h"

#define RECORDS "repositories"
#define RECORD "baseline" /* The stamp, 1 if it is doubtful or else 0, and the root. */

enum {
	MOST_ATTEMPTS = 5,
	MOST_REPOSITORIES = 1000,
	MOST_LOOKS = 64, /* A launch must not take longer in a larger tree. */
};

static const char *records_of(struct arena *arena, const struct stage *stage, const char *root)
{
	return arena_format(arena, "%s/" RECORDS "/%016" PRIx64, stage->path, text_digest(root));
}

baseline_list baselines_read(struct arena *arena, const struct stage *stage)
{
	const char *place = path_join(arena, stage->path, RECORDS);
	const text_list names = fd_list_directory(arena, AT_FDCWD, place, "");
	baseline_list all = {0};

	LIST_EACH(name, names) {
		const char *records = path_join(arena, place, *name);
		const char *text =
			fd_read_file(arena, path_join(arena, records, RECORD), 2 * PATH_MAX, NULL);
		char *end = NULL;
		const uint64_t stamp = text ? strtoull(text, &end, 16) : 0;

		if (text && strlen(end) >= 3 &&
		    text_equal(records, records_of(arena, stage, end + 3)))
			LIST_ADD(arena, all,
				 (struct baseline){.root = end + 3,
						   .records = records,
						   .stamp = stamp,
						   .is_doubtful = end[1] == '1'});
	}
	return all;
}

const struct baseline *baselines_find(const baseline_list *all, const char *root)
{
	LIST_EACH(baseline, *all)
		if (text_equal(baseline->root, root))
			return baseline;
	return NULL;
}

int baseline_record(const struct baseline *baseline, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const char *text = arena_format(&arena, "%" PRIx64 " %d %s", baseline->stamp,
					baseline->is_doubtful, baseline->root);
	const struct whole_file file = {.directory = AT_FDCWD,
					.path = path_join(&arena, baseline->records, RECORD),
					.draft = path_join(&arena, baseline->records, "draft"),
					.mode = 0600};

	mkdir(path_parent(&arena, baseline->records), 0700);
	mkdir(baseline->records, 0700);
	return whole_file_save(&file, text, strlen(text), err);
}

int baseline_open(const struct stage *stage, const char *layer, const char *root)
{
	AUTO_CLOSE int top = layer ? stage_open(stage, layer) : stage_open_directory(stage);

	return top < 0 ? -1 : beneath_open(top, root, O_RDONLY | O_DIRECTORY);
}

static uint64_t stamp_files(const struct stage *stage, const char *root, int64_t *newest)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int host = baseline_open(stage, NULL, root);
	struct repo_walk walk = {.arena = &arena};
	struct error ignored;
	uint64_t stamp = 0;

	repo_walk_entries(&walk, host, &ignored);
	LIST_EACH(path, walk.directories)
		LIST_ADD(&arena, walk.files, *path);
	LIST_EACH(path, walk.files) {
		struct version file;

		changes_look(host, *path, &file);
		*newest = MAX(*newest, file.modified);
		stamp = (((stamp * 31 + text_digest(*path)) * 31 + file.inode) * 31 +
			 (uint64_t)file.size) *
				31 +
			(uint64_t)file.modified;
	}
	return stamp;
}

uint64_t baseline_stamp(const struct stage *stage, const char *root)
{
	return stamp_files(stage, root, &(int64_t){0});
}

bool baseline_is_needed(const struct stage *stage, const char *root)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int upper = baseline_open(stage, STAGE_UPPER, root);

	return upper >= 0 && (beneath_type(upper, "objects") ||
			      repo_list_entries(&arena, upper, false).count > 0);
}

static int clear_entries(const struct stage *stage, const char *layer, const char *root,
			 bool with_objects, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int directory = baseline_open(stage, layer, root);
	const char *place = path_join(&arena, path_join(&arena, stage->path, layer), root);
	text_list entries = repo_list_entries(&arena, directory, false);

	if (directory >= 0 && with_objects)
		LIST_ADD(&arena, entries, "objects");
	LIST_EACH(entry, entries)
		TRY(prune_remove(path_join(&arena, place, *entry), err));
	return 0;
}

int baseline_clear(const struct stage *stage, const char *layer, const char *root,
		   struct error *err)
{
	return clear_entries(stage, layer, root, true, err);
}

int baseline_release(const struct stage *stage, const struct baseline *baseline, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int layer = stage_open(stage, STAGE_BASELINE);
	AUTO_CLOSE int root = beneath_open(layer, baseline->root, O_PATH);
	const text_list checkouts = repo_list_checkouts(&arena, root);

	/* What is left after a kill must not pass for the whole. */
	TRY(baseline_record(&(struct baseline){.root = baseline->root,
					       .records = baseline->records,
					       .is_doubtful = true},
			    err));
	TRY(baseline_clear(stage, STAGE_BASELINE, baseline->root, err));
	for (size_t i = checkouts.count; i-- > 0;)
		for (const char *path = beneath_join(&arena, baseline->root, checkouts.items[i]);
		     *path && unlinkat(layer, path, AT_REMOVEDIR) == 0;)
			path = beneath_parent(&arena, path);
	return prune_remove(baseline->records, err);
}

/* Git adds to the end of a reflog, and writes the files of an operation in place. */
static int take_file(int host, int own, const char *path)
{
	AUTO_ARENA struct arena arena = {0};
	const bool may_change = fnmatch("?(worktrees/*/)logs/*", path, FNM_EXTMATCH) == 0 ||
				repo_part_of(path) == PART_OPERATION;

	if (!may_change && beneath_link_file(host, own, path) == 0)
		return 0;
	if (beneath_copy_file(host, own, path) == 0 || errno == ENOENT)
		return 0;

	const char *text = errno == ELOOP ? beneath_read_link(&arena, host, path) : NULL;

	if (!text || beneath_copy_directory(host, own, beneath_parent(&arena, path)) < 0)
		return -1;
	return symlinkat(text, own, path);
}

/* Whatever the host makes there later must not show either. */
static int hide_host(int host, int own, const char *path)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int directory = beneath_open(own, path, O_RDONLY | O_DIRECTORY);

	if (directory >= 0)
		return fsetxattr(directory, OVERLAY_OPAQUE, "y", 1, 0);
	if (beneath_type(host, path))
		return 0;
	if (beneath_copy_directory(host, own, beneath_parent(&arena, path)) < 0)
		return -1;
	return mknodat(own, path, S_IFCHR, 0) < 0 && errno != EEXIST ? -1 : 0;
}

static int take_files(const struct stage *stage, const char *root, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int top = stage_open_directory(stage);
	AUTO_CLOSE int layer = stage_open(stage, STAGE_BASELINE);
	AUTO_CLOSE int host = beneath_open(top, root, O_PATH);
	AUTO_CLOSE int own = beneath_copy_directory(top, layer, root) < 0
				     ? -1
				     : beneath_open(layer, root, O_PATH);
	const text_list entries = repo_list_entries(&arena, host, true);
	struct repo_walk walk = {.arena = &arena};

	if (own < 0)
		return error_errno(err, "cannot record the state of %s", root);
	TRY(clear_entries(stage, STAGE_BASELINE, root, false, err));
	TRY(repo_walk_entries(&walk, host, err));
	LIST_EACH(path, walk.directories)
		if (beneath_copy_directory(host, own, *path) < 0 && errno != ENOENT)
			return error_errno(err, "cannot record the state of %s/%s", root, *path);
	LIST_EACH(path, walk.files)
		if (take_file(host, own, *path) < 0)
			return error_errno(err, "cannot record the state of %s/%s", root, *path);
	LIST_EACH(path, entries)
		if (hide_host(host, own, *path) < 0)
			return error_errno(err, "cannot record the state of %s/%s", root, *path);
	return 0;
}

/* The host's git may be at work. */
int baseline_take(const struct stage *stage, const char *root, int64_t since, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	struct baseline baseline = {
		.root = root, .records = records_of(&arena, stage, root), .is_doubtful = true};
	int64_t newest = 0;

	for (int attempt = 0; attempt < MOST_ATTEMPTS && baseline.is_doubtful; attempt++) {
		baseline.stamp = stamp_files(stage, root, &newest);
		TRY(take_files(stage, root, err));
		baseline.is_doubtful = baseline.stamp != baseline_stamp(stage, root);
	}
	baseline.is_doubtful |= newest >= since;
	objects_adopt(stage, root);
	return baseline_record(&baseline, err);
}

/* A submodule's name may have slashes. */
static text_list find_repositories(struct arena *arena, int host, const baseline_list *known)
{
	const text_list near = beneath_list(arena, host, "");
	text_list places = {0};
	text_list roots = {0};

	LIST_ADD(arena, places, "");
	LIST_ADD(arena, places, ".git");
	LIST_EACH(baseline, *known)
		LIST_ADD(arena, places, baseline->root);
	for (size_t i = 0; i < near.count && i < MOST_LOOKS; i++) {
		LIST_ADD(arena, places, near.items[i]);
		LIST_ADD(arena, places, beneath_join(arena, near.items[i], ".git"));
	}

	const size_t given = places.count;

	for (size_t i = 0; i < places.count && i < MOST_REPOSITORIES; i++) {
		const char *place = places.items[i];

		if (text_find(&roots, place))
			continue;
		if (repo_is_at(host, place)) {
			LIST_ADD(arena, roots, place);
			place = beneath_join(arena, place, "modules");
		} else if (i < given) {
			continue;
		}

		const text_list names = beneath_list(arena, host, place);

		LIST_EACH(name, names)
			LIST_ADD(arena, places, beneath_join(arena, place, *name));
	}
	return roots;
}

void baselines_take(const struct stage *stage)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int host = stage_open_directory(stage);
	const baseline_list known = baselines_read(&arena, stage);
	const text_list roots = find_repositories(&arena, host, &known);
	struct error ignored;

	LIST_EACH(baseline, known)
		if (!text_find(&roots, baseline->root) &&
		    !baseline_is_needed(stage, baseline->root))
			baseline_release(stage, baseline, &ignored);
	LIST_EACH(root, roots) {
		const struct baseline *old = baselines_find(&known, *root);
		const struct baseline failed = {.root = *root,
						.records = records_of(&arena, stage, *root)};

		if (old && (baseline_is_needed(stage, *root) ||
			    (!old->is_doubtful && old->stamp == baseline_stamp(stage, *root) &&
			     fd_list_directory(&arena, AT_FDCWD, old->records, "").count == 1)))
			continue;
		/* Without one, the host may have made the repository since the stage made its own.
		 */
		if (prune_remove(failed.records, &ignored) < 0 ||
		    baseline_take(stage, *root, baseline_is_needed(stage, *root) ? 0 : INT64_MAX,
				  &ignored) < 0)
			baseline_release(stage, &failed, &ignored);
	}
}
