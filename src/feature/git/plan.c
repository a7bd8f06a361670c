/* What --protect-git and --repository need beside their covers and shares. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "plan/planner.h"
#include "plan/tree.h"

/* In a worktree or a submodule, that lies outside the checkout. It gets the checkout's rights. */
static int share_git_directory(struct planner *planner)
{
	const struct git_facts *git = &planner->facts->git;
	const char *directory = git->elsewhere.path;

	const struct setting *guard = policy_service(planner->policy, OPTION_PROTECT_GIT);
	const struct setting *whole =
		git->objection ? NULL : policy_get(planner->policy, OPTION_REPOSITORY);

	if (!directory || (!guard && !whole))
		return 0;

	mount_list shares = tree_by_source(planner->arena, &planner->plan->spec.mounts);
	const struct mount_op *top = tree_holder(&shares, git->top);
	const struct mount_op *holder = tree_holder(&shares, directory);
	const char *origin = policy_describe(planner->arena, guard ? guard : whole);

	if (tree_writes_host(top)
		    ? tree_writes_host(holder)
		    : !top || top->rank != RANK_ASKED || (!whole && !mount_is_stage(top)) ||
			      (holder &&
			       (top->read_only || mount_is_stage(top) || !holder->read_only)))
		return 0;
	/* An earlier sandbox could have written any path into the ".git" file. */
	if (!git->points_back) {
		planner_warn(
			planner,
			arena_format(
				planner->arena,
				"%s: the git directory %s does not point back at this checkout, so it is not %s",
				origin, directory,
				top->read_only
					? "shared; if you trust it, share it with --ro"
					: "made writable; if you trust it, share it with --rw"));
		return 0;
	}
	if (mount_is_stage(top))
		planner_warn(
			planner,
			arena_format(
				planner->arena,
				"%s: the git directory %s lies outside the stage, so it is read-only; commit after fortify stage apply",
				top->origin, directory));
	planner_repeat_links(planner, &git->elsewhere, origin);
	planner_share(
		planner, &git->elsewhere,
		(struct mount_op){.target = directory,
				  .read_only = top->read_only || mount_is_stage(top),
				  .bind.is_scratch = top->bind.is_scratch && !mount_is_stage(top),
				  .origin = origin});
	return 0;
}

int plan_git(struct planner *planner)
{
	POLICY_EACH(setting, planner->policy, OPTION_PROTECT_GIT_IN) {
		const struct host_path *host = facts_path(planner->facts, planner->policy, setting);
		const int error = host->error ? host->error : ENOTDIR;

		if (host->error || !S_ISDIR(host->mode))
			return error_set(planner->err, error, "%s: cannot search %s: %s",
					 policy_describe(planner->arena, setting), host->path,
					 strerror(error));
	}
	return share_git_directory(planner);
}
