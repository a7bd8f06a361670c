#include <sys/wait.h>

#include "feature/list.h"
#include "feature/toolchain/toolchain.h"
#include "plan/tree.h"
#include "run/run.h"

static int probe(const struct policy *policy, struct facts *facts, struct error *err)
{
	probe_toolchains(policy, facts);
	probe_pnpm(policy, facts);
	return 0;
}

/* What the user has put at a place, or around it, stays there. */
static bool is_taken(const struct planner *planner, const mount_list *others, const char *place)
{
	const struct mount_op *holder = tree_holder(others, place);

	return tree_at(others, place) ||
	       (holder && holder->kind == MOUNT_TMPFS && holder->rank == RANK_ASKED &&
		!path_beneath(planner->facts->home.path, holder->target));
}

static int add_shares(struct planner *planner)
{
	const struct toolchain_facts *found = toolchain_facts(planner->facts);
	const char *origin = planner_origin(planner, OPTION_TOOLCHAINS);
	const mount_list others = planner_sorted_mounts(planner);

	LIST_EACH(way, found->ways)
		planner_repeat_links(planner, way, origin);
	LIST_EACH(share, found->shares)
		if (!is_taken(planner, &others, share->path))
			planner_share(planner, share,
				      (struct mount_op){.target = share->path,
							.read_only = true,
							.origin = origin});
	LIST_EACH(link, found->moved) {
		const struct mount_op *holder = tree_holder(&others, link->path);

		if (holder && holder->rank != RANK_ASKED &&
		    !tree_first_beneath(&others, link->path))
			planner_link(planner, link->path, link->target, origin);
	}
	plan_pnpm(planner, origin);
	return 0;
}

static int add_signer(struct planner *planner)
{
	plan_signing(planner, planner_origin(planner, OPTION_TOOLCHAINS));
	return 0;
}

static const char *hint(struct facts *facts, const struct plan *plan,
			const struct run_outcome *outcome)
{
	const mount_list *ops = &plan->spec.mounts;
	struct arena *arena = &facts->arena;

	if (!WIFEXITED(outcome->wait_status) || WEXITSTATUS(outcome->wait_status) == 0)
		return NULL;
	LIST_EACH(named, toolchain_facts(facts)->named)
		if (!tree_inside_path(arena, ops, named->path) &&
		    !tree_first_beneath(ops, named->path))
			return arena_format(
				arena,
				"$%s names a path that is not shared, since it may hold secrets; add --ro %s",
				named->variable, text_quote(arena, named->path));
	return NULL;
}

const struct feature toolchain_feature = {
	.options = FEATURE_OPTIONS(OPTION_TOOLCHAINS),
	.probe = probe,
	.plan[PLAN_SHARES] = add_shares,
	.plan[PLAN_VARIABLES] = add_signer,
	.hint = hint,
};
