#include "feature/stage/merge.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/sparse.h"
#include "base/text.h"
#include "feature/stage/contents.h"
#include "feature/stage/patch.h"
#include "feature/stage/views.h"

enum {
	SAMPLE = 8000 /* In which git looks for a NUL. */
};

/* Nobody edits an installed package, and there can be many thousands of them. */
static bool may_merge(const struct change *change)
{
	return change->letter == 'M' && !change_is_gits(change) && S_ISREG(change->staged.mode) &&
	       S_ISREG(change->base.mode) && change->staged.links == 1 && !change->is_newcomer &&
	       patch_size(change) <= PATCH_LARGEST_TEXT &&
	       fnmatch("?(*/)@(node_modules|site-packages)/*", change->path, FNM_EXTMATCH) != 0;
}

static const char *original_of(struct arena *arena, const struct change *change)
{
	return arena_format(arena, "%016" PRIx64, text_digest(change->path));
}

static int create_original(const struct stage *stage, const char *name)
{
	AUTO_ARENA struct arena arena = {0};
	const char *directory = path_join(&arena, stage->path, STAGE_ORIGINALS);

	mkdir(directory, 0700);
	return fd_create_exact(path_join(&arena, directory, name), O_WRONLY | O_TRUNC, 0600);
}

static bool keep_from_host(const struct changes *changes, const struct change *change,
			   const char *name)
{
	AUTO_CLOSE int host = beneath_open(changes->host, change->path, O_RDONLY);
	char start[SAMPLE];
	const ssize_t size = read(host, start, sizeof(start));

	if (size < 0 || memchr(start, '\0', (size_t)size))
		return false;

	AUTO_CLOSE int kept = create_original(changes->stage, name);

	return kept >= 0 && sparse_copy(host, kept, change->host.size) == 0;
}

/* The host has changed it before we could look. What git's index had then is the nearest. */
static bool keep_from_git(const struct changes *changes, const struct change *change,
			  const char *name, struct repo_copy *copy)
{
	const struct baseline *baseline = baselines_find(&changes->baselines, ".git");
	const bool is_first = !change->base.is_kept && baseline && !baseline->is_doubtful;
	struct error ignored;

	if ((!change->base.digest && !is_first) ||
	    (!copy->repo.path &&
	     views_copy_base(changes->stage, ".git", baseline, copy, &ignored) < 0))
		return false;

	AUTO_CLOSE int kept = create_original(changes->stage, name);

	return kept >= 0 && git_run(&copy->repo,
				    GIT_WORDS("cat-file", "blob",
					      arena_format(&copy->arena, ":0:%s", change->path)),
				    -1, kept, &ignored) == 0;
}

/* Without one there is a conflict, so no failure here loses anything. */
void merge_keep_originals(const struct changes *changes)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_REPO_COPY struct repo_copy copy = {0};
	AUTO_CLOSE int originals = stage_open(changes->stage, STAGE_ORIGINALS);
	text_list present = beneath_list(&arena, originals, "");
	text_list wanted = {0};

	text_sort(&present);
	LIST_EACH(change, changes->all) {
		if (!may_merge(change))
			continue;

		const char *name = original_of(&arena, change);

		if ((change->base.is_kept && text_search(&present, name)) ||
		    (change->is_conflict ? keep_from_git(changes, change, name, &copy)
					 : keep_from_host(changes, change, name)))
			LIST_ADD(&arena, wanted, name);
	}
	fd_replace(&originals, stage_open(changes->stage, STAGE_ORIGINALS));
	present = beneath_list(&arena, originals, "");
	text_sort(&wanted);
	LIST_EACH(name, present)
		if (!text_search(&wanted, *name))
			unlinkat(originals, *name, 0);
}

/* Returns its path for git, or NULL. */
static const char *lay_out(struct repo_copy *copy, const char *name, int top, const char *path)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int file = repo_copy_create(copy, name);
	size_t size = 0;
	const char *bytes = beneath_read(&arena, top, path, PATCH_LARGEST_TEXT, &size);

	return bytes && file >= 0 && fd_write_all(file, bytes, size) == 0
		       ? path_join(&copy->arena, copy->repo.path, name)
		       : NULL;
}

static void merge_one(struct changes *changes, struct change *change, int originals,
		      const char *name, struct repo_copy *copy)
{
	const char *yours = lay_out(copy, "yours", changes->host, change->path);
	const char *original = lay_out(copy, "original", originals, name);
	const char *staged = lay_out(copy, "staged", changes->upper, change->path);
	struct error ignored;
	size_t size = 0;

	if (!yours || !original || !staged ||
	    git_run(&copy->repo, GIT_WORDS("merge-file", "--quiet", staged, original, yours), -1,
		    -1, &ignored) < 0)
		return;
	change->merged =
		beneath_read(&changes->arena, copy->directory, "staged", PATCH_LARGEST_FILE, &size);
	if (!change->merged)
		return;
	change->is_conflict = false;
	change->staged.size = (int64_t)size;
	if (change->staged.mode == change->base.mode)
		change->staged.mode = change->host.mode;
}

void merge_conflicts(struct changes *changes)
{
	AUTO_REPO_COPY struct repo_copy copy = {0};
	AUTO_CLOSE int originals = stage_open(changes->stage, STAGE_ORIGINALS);
	struct error ignored;

	LIST_EACH(change, changes->all) {
		const mode_t mode = change->host.mode;

		if (!change->is_conflict || change->is_unsynced || !may_merge(change) ||
		    (mode != change->base.mode && mode != change->staged.mode &&
		     change->staged.mode != change->base.mode))
			continue;

		const char *name = original_of(&changes->arena, change);
		const uint64_t digest = contents_digest(originals, name);

		if (!digest || (change->base.digest && digest != change->base.digest))
			continue;
		if (!copy.repo.path &&
		    repo_copy_make(&copy, changes->stage->path, false, &ignored) < 0)
			return;
		merge_one(changes, change, originals, name, &copy);
	}
}
