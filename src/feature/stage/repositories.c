#include "feature/stage/repositories.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/text.h"
#include "feature/stage/bases.h"
#include "feature/stage/durable.h"
#include "feature/stage/links.h"
#include "feature/stage/overlay_marks.h"
#include "feature/stage/views.h"
#include "repo/bring.h"
#include "store/prune.h"

/* Half of a repository's files would say something else, so these mark work that must be ended. */
#define APPLIED "applied" /* The stage's are to go. */
#define NEXT "next"	  /* Those in this directory are to replace them. */

struct teller {
	const struct apply_request *request;
	const char *root;
};

static void tell(void *listener, const char *line)
{
	AUTO_ARENA struct arena arena = {0};
	const struct teller *teller = listener;

	teller->request->tell(teller->request->listener,
			      text_equal(teller->root, ".git")
				      ? line
				      : arena_format(&arena, "%s: %s", teller->root, line));
}

static const char *git_command_for(struct arena *arena, const char *path)
{
	const char *top = text_equal(path_name(path), ".git") ? path_parent(arena, path) : path;
	char here[PATH_MAX];

	return text_equal(getcwd(here, sizeof(here)), top)
		       ? "git"
		       : arena_format(arena, "git -C %s", text_quote(arena, top));
}

/* Returns whether some of it stays staged. */
static int bring_in(const struct stage *stage, const struct baseline *baseline,
		    struct teller *teller, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_VIEWS struct views views = {0};
	struct repo_state host = {0};

	TRY(views_read_host(&arena, stage, baseline->root, &host, err));
	TRY(views_open(stage, baseline->root, baseline, &host, &views, err));

	const struct bring_request request = {.from = &views.staged,
					      .base = &views.base,
					      .into = &host,
					      .forces = teller->request->forces,
					      .origin = "stage",
					      .git = git_command_for(&arena, host.repo.path),
					      .listener = teller,
					      .tell = tell};
	const int has_left = repo_bring_in(&request, err);
	struct error damage;

	TRY(has_left);
	if (repo_bring_unreferenced(&request, &damage) < 0)
		tell(teller, arena_format(&arena, "left out the objects that nothing refers to: %s",
					  damage.text));
	if (!has_left)
		return mkdir(path_join(&arena, baseline->records, APPLIED), 0700) < 0
			       ? error_errno(err, "cannot write to %s", baseline->records)
			       : 0;
	TRY(views_read_host(&arena, stage, baseline->root, &host, err));

	const repo_values next =
		repo_next_base(&arena, &views.base.values, &views.staged.values, &host.values);

	TRY(views_record_base(stage, baseline, &next, err));
	return true;
}

static void refuse(const struct changes *changes, const struct apply_request *request,
		   const char *root, const struct error *err, bool *chosen)
{
	AUTO_ARENA struct arena arena = {0};

	request->tell(request->listener,
		      arena_format(&arena, "%s: not applied: %s", *root ? root : ".",
				   text_of_error(&arena, err)));
	changes_hold_back(changes, root, chosen);
}

static bool apply_one(const struct changes *changes, const struct apply_request *request,
		      const struct staged_repository *repository, bool *chosen)
{
	const change_list *all = &changes->all;
	size_t asked = 0;
	size_t declined = 0;
	struct error err;
	int result;

	for (size_t i = 0; i < all->count; i++) {
		if (all->items[i].repository != repository || !change_is_gits(&all->items[i]))
			continue;
		if (change_is_listed(&all->items[i]))
			++*(chosen[i] ? &asked : &declined);
		chosen[i] = false;
	}
	if (asked == 0 || (declined > 0 && !repository->is_deleted))
		return false;
	if (repository->is_deleted) {
		error_set(&err, EPERM, "the stage has deleted this repository, and so its commits");
		result = error_remedy(&err, "if you want that, delete it yourself");
	} else {
		result = bring_in(changes->stage, repository->baseline,
				  &(struct teller){.request = request, .root = repository->root},
				  &err);
	}
	if (result < 0)
		refuse(changes, request, repository->root, &err, chosen);
	LIST_EACH(change, *all)
		if (result == 0 && change->repository == repository && change_is_gits(change) &&
		    change_is_listed(change))
			request->progress(request->listener, change);
	return result != 0;
}

size_t repositories_apply(const struct changes *changes, const struct apply_request *request,
			  bool *chosen)
{
	size_t left = links_refuse(changes, request, chosen);

	LIST_EACH(repository, changes->repositories)
		left += apply_one(changes, request, *repository, chosen);
	return left;
}

static bool lags(const struct stage *stage, const struct baseline *baseline)
{
	return baseline_is_needed(stage, baseline->root) &&
	       (baseline->is_doubtful || baseline->stamp != baseline_stamp(stage, baseline->root));
}

bool repositories_lag(const struct stage *stage)
{
	AUTO_ARENA struct arena arena = {0};
	const baseline_list all = baselines_read(&arena, stage);

	LIST_EACH(baseline, all)
		if (lags(stage, baseline))
			return true;
	return false;
}

/* Each entry of the COPY gets the marks with which it hides the baseline's. */
static int hand_over(const struct baseline *baseline, struct repo_copy *copy, struct error *err)
{
	struct arena *arena = &copy->arena;
	const text_list entries = repo_list_entries(arena, copy->directory, true);

	LIST_EACH(entry, entries) {
		AUTO_CLOSE int directory =
			beneath_open(copy->directory, *entry, O_RDONLY | O_DIRECTORY);

		if (directory >= 0
			    ? fsetxattr(directory, OVERLAY_OPAQUE, "y", 1, 0) < 0
			    : errno == ENOENT && mknodat(copy->directory, *entry, S_IFCHR, 0) < 0)
			return error_errno(err, "cannot write to %s", copy->repo.path);
	}
	TRY(durable_sync_tree(copy->repo.path, 0, false, err));
	if (rename(copy->repo.path, path_join(arena, baseline->records, NEXT)) < 0)
		return error_errno(err, "cannot write to %s", baseline->records);
	return 0;
}

static bool are_same(struct arena *arena, const repo_values *left, const repo_values *right)
{
	const text_list keys = repo_keys_of(arena, left, right);

	LIST_EACH(key, keys)
		if (!repo_values_agree(repo_value_of(left, *key), repo_value_of(right, *key)))
			return false;
	return true;
}

static int catch_up(const struct stage *stage, struct baseline baseline, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_VIEWS struct views views = {0};
	struct repo_state host = {0};
	struct repo_state now;
	const uint64_t stamp = baseline_stamp(stage, baseline.root);

	TRY(views_read_host(&arena, stage, baseline.root, &host, err));
	TRY(views_open(stage, baseline.root, &baseline, &host, &views, err));
	TRY(repo_bring_in(&(struct bring_request){.from = &host,
						  .base = &views.base,
						  .into = &views.staged,
						  .is_mirror = true,
						  .origin = "host"},
			  err));
	TRY(repo_state_read(&views.staged.repo, &now, err));
	if (baseline.is_doubtful || !are_same(&arena, &now.values, &views.staged.values))
		TRY(hand_over(&baseline, &views.staged_copy, err));

	const repo_values next =
		repo_next_base(&arena, &views.base.values, &host.values, &now.values);

	TRY(views_record_base(stage, &baseline, &next, err));
	baseline.stamp = stamp;
	baseline.is_doubtful = false;
	return baseline_record(&baseline, err);
}

int repositories_catch_up(const struct stage *stage, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const baseline_list all = baselines_read(&arena, stage);
	struct error own;
	int result = 0;

	bases_mark_work(stage);
	LIST_EACH(baseline, all) {
		if (!lags(stage, baseline) || catch_up(stage, *baseline, &own) == 0)
			continue;
		*err = own;
		result = error_context(err, baseline->root);
	}
	return result;
}

/* Where the command has put something else in the place of a linked worktree, that stays. */
static int move_in(const struct stage *stage, const char *root, const char *next, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int from = fd_open_exact(next, O_PATH);
	AUTO_CLOSE int upper = baseline_open(stage, STAGE_UPPER, root);
	const text_list entries =
		upper < 0 ? (text_list){0} : repo_list_entries(&arena, from, false);

	LIST_EACH(entry, entries) {
		const char *place = arena_format(&arena, "%s/" STAGE_UPPER "/%s", stage->path,
						 beneath_join(&arena, root, *entry));

		if (beneath_copy_directory(from, upper, beneath_parent(&arena, *entry)) < 0) {
			if (errno == ELOOP || errno == ENOTDIR)
				continue;
			return error_errno(err, "cannot make the directory of %s", place);
		}
		TRY(prune_remove(place, err));
		if (renameat(from, *entry, upper, *entry) < 0)
			return error_errno(err, "cannot replace %s", place);
	}
	return from < 0 ? 0 : prune_remove(next, err);
}

int repositories_finish(const struct stage *stage, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};
	const baseline_list all = baselines_read(&arena, stage);

	LIST_EACH(baseline, all) {
		TRY(move_in(stage, baseline->root, path_join(&arena, baseline->records, NEXT),
			    err));
		if (access(path_join(&arena, baseline->records, APPLIED), F_OK) < 0)
			continue;
		TRY(baseline_clear(stage, STAGE_UPPER, baseline->root, err));
		TRY(baseline_release(stage, baseline, err));
	}
	return 0;
}
