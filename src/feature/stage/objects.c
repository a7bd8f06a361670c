#include "feature/stage/objects.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/beneath.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "base/tree_walk.h"
#include "feature/stage/baseline.h"
#include "repo/layout.h"
#include "store/prune.h"

#define ASIDE "objects"

enum {
	PAUSE_MS = 250
};

/* A repository whose objects may have to be taken later in the run. */
struct followed {
	const char *root;
	bool has_baseline;
	uint64_t stamp; /* When they were last taken, or 0. */
};

typedef LIST(struct followed) followed_list;

static const char *aside_of(struct arena *arena, const struct stage *stage, const char *root)
{
	return arena_format(arena, "%s/" ASIDE "/%016" PRIx64, stage->path, text_digest(root));
}

static int open_aside(const struct stage *stage, const char *root)
{
	AUTO_ARENA struct arena arena = {0};
	const char *aside = aside_of(&arena, stage, root);

	mkdir(path_parent(&arena, aside), 0700);
	mkdir(aside, 0700);
	return fd_open_exact(aside, O_RDONLY | O_DIRECTORY);
}

static int take(const struct stage *stage, const struct followed *repository, bool may_copy)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int host = baseline_open(stage, NULL, repository->root);
	AUTO_CLOSE int own = repository->has_baseline
				     ? baseline_open(stage, STAGE_BASELINE, repository->root)
				     : open_aside(stage, repository->root);
	const text_list all = repo_list_objects(&arena, host);
	text_list taken = repo_list_objects(&arena, own);
	bool has_copied = false;

	text_sort(&taken);
	LIST_EACH(path, all) {
		if (text_search(&taken, *path) || !S_ISREG(beneath_type(host, *path)) ||
		    beneath_link_file(host, own, *path) == 0 || errno == ENOENT)
			continue;
		if (!may_copy || (beneath_copy_file(host, own, *path) < 0 && errno != ENOENT))
			return -1;
		has_copied = true;
	}
	return has_copied ? syncfs(own) : 0;
}

/* Returns whether it must be looked at again. */
static bool attend(const struct stage *stage, struct followed *repository, bool is_first)
{
	if (!baseline_is_needed(stage, repository->root))
		return !is_first || take(stage, repository, false) < 0 || !repository->has_baseline;

	/* Without a baseline, the command sees the host's new commits too. */
	const uint64_t stamp = baseline_stamp(stage, repository->root);

	if (stamp != repository->stamp)
		take(stage, repository, true);
	repository->stamp = stamp;
	return !repository->has_baseline;
}

static void follow(struct arena *arena, const struct stage *stage, struct followed repository,
		   followed_list *waiting)
{
	if (attend(stage, &repository, true))
		LIST_ADD(arena, *waiting, repository);
}

static void follow_the_rest(struct arena *arena, const struct stage *stage,
			    const baseline_list *known, followed_list *waiting)
{
	AUTO_CLOSE int top = stage_open_directory(stage);
	AUTO_FTS FTS *walk = tree_walk_open(stage->directory, FTS_NOCHDIR | FTS_NOSTAT | FTS_XDEV);

	for (FTSENT *entry; walk && (entry = fts_read(walk));) {
		if (entry->fts_info != FTS_D || !text_equal(entry->fts_name, "objects"))
			continue;

		const char *root =
			beneath_parent(arena, path_beneath(entry->fts_path, stage->directory));

		if (!repo_is_at(top, root))
			continue;
		fts_set(walk, entry, FTS_SKIP);
		if (!baselines_find(known, root))
			follow(arena, stage, (struct followed){.root = root}, waiting);
	}
}

void objects_follow_run(const struct stage *stage)
{
	AUTO_ARENA struct arena arena = {0};
	const baseline_list known = baselines_read(&arena, stage);
	followed_list waiting = {0};

	LIST_EACH(baseline, known)
		follow(&arena, stage,
		       (struct followed){.root = baseline->root, .has_baseline = true}, &waiting);
	follow_the_rest(&arena, stage, &known, &waiting);
	while (waiting.count > 0) {
		size_t count = 0;

		poll(NULL, 0, PAUSE_MS);
		LIST_EACH(repository, waiting)
			if (attend(stage, repository, false))
				waiting.items[count++] = *repository;
		waiting.count = count;
	}
}

void objects_adopt(const struct stage *stage, const char *root)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int own = baseline_open(stage, STAGE_BASELINE, root);

	renameat(AT_FDCWD, path_join(&arena, aside_of(&arena, stage, root), "objects"), own,
		 "objects");
}

int objects_settle(const struct stage *stage, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const baseline_list all = baselines_read(&arena, stage);

	LIST_EACH(baseline, all) {
		const char *objects = beneath_join(&arena, baseline->root, "objects");
		const struct followed repository = {.root = baseline->root, .has_baseline = true};

		if (!baseline_is_needed(stage, baseline->root))
			TRY(prune_remove(arena_format(&arena, "%s/" STAGE_BASELINE "/%s",
						      stage->path, objects),
					 err));
		else if (take(stage, &repository, true) < 0)
			return error_errno(err, "cannot keep %s safe from your git gc", objects);
	}
	return prune_remove(path_join(&arena, stage->path, ASIDE), err);
}
