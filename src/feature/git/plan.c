/* What --protect-git and --repository need beside their covers and shares. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "feature/git/git.h"
#include "plan/repository.h"
#include "plan/tree.h"

/* In a worktree or a submodule, that lies outside the checkout. It gets the checkout's rights. */
static int share_git_directory(struct planner *planner)
{
	const struct git_facts *git = git_facts(planner->facts);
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

/* Someone who has typed --rw . has chosen this directory. A profile's author meant the project. */
static void hint_at_option(struct planner *planner)
{
	const char *top = git_facts(planner->facts)->top;
	const mount_list shares = tree_by_source(planner->arena, &planner->plan->spec.mounts);

	if (tree_writes_host(tree_holder(&shares, top)) ||
	    mount_is_stage(tree_holder(&shares, top)))
		return;
	POLICY_EACH(setting, planner->policy, OPTION_RW) {
		if (!setting->source || !repository_is_dot(setting->text))
			continue;
		LIST_ADD(
			planner->arena, planner->plan->hints,
			arena_format(
				planner->arena,
				"%s: that leaves out the top of the checkout, %s, which git needs; add --repository",
				policy_describe(planner->arena, setting),
				text_quote(planner->arena, top)));
		return;
	}
}

int plan_repository(struct planner *planner)
{
	const struct git_facts *git = git_facts(planner->facts);
	const struct setting *asked = policy_get(planner->policy, OPTION_REPOSITORY);

	if (!git->top || text_equal(git->top, planner->facts->caller.directory))
		return 0;
	if (asked && git->objection)
		LIST_ADD(
			planner->arena, planner->plan->hints,
			arena_format(
				planner->arena,
				"%s: the checkout at %s %s, so \".\" still means the working directory",
				policy_describe(planner->arena, asked),
				text_quote(planner->arena, git->top), git->objection));
	else if (!asked && !git->objection && !planner->policy->turned_off[OPTION_REPOSITORY])
		hint_at_option(planner);
	return 0;
}
