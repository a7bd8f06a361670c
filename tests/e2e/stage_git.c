/* Git work on both sides of a stage. */
#include <stdlib.h>

#include "harness/shell.h"

SUITE(stage_git);

/* Debian's git has no reftables. */
#define IN_BOTH_FORMATS(name, preparation)                                                         \
	Test(stage_git, name)                                                                      \
	{                                                                                          \
		preparation;                                                                       \
		scenario("stage_git", #name);                                                      \
	}                                                                                          \
	Test(stage_git, name##_in_reftables)                                                       \
	{                                                                                          \
		world_need_built("conda");                                                         \
		preparation;                                                                       \
		scenario("stage_git", #name " reftable");                                          \
	}

static void choose_rounds(void)
{
	world_allow_more_time(getenv("STRESS") ? 20 : 2);
	world_export("ROUNDS", getenv("STRESS") ? "200" : "5");
}

IN_BOTH_FORMATS(gc_keeps_the_branches, )
IN_BOTH_FORMATS(neither_side_prunes_the_others_parent, )
IN_BOTH_FORMATS(head_and_the_index_go_together, )
IN_BOTH_FORMATS(a_branch_that_both_have_moved_is_merged_as_told, )
IN_BOTH_FORMATS(force_loses_no_commit, )
IN_BOTH_FORMATS(stashes_tags_and_dropped_commits_last, )
IN_BOTH_FORMATS(unfinished_work_is_carried_over, )
IN_BOTH_FORMATS(the_host_works_during_the_run, )
IN_BOTH_FORMATS(inner_repositories_count_too, )
IN_BOTH_FORMATS(a_repository_that_is_found_late_loses_nothing, )
IN_BOTH_FORMATS(a_deep_repository_keeps_the_parents_that_you_prune, )
IN_BOTH_FORMATS(an_index_that_your_commit_has_outdated_undoes_nothing, )
IN_BOTH_FORMATS(linked_worktrees_stay_whole, )
IN_BOTH_FORMATS(stages_of_version_1_apply_safely, world_need_built("released"))
IN_BOTH_FORMATS(random_work_loses_no_commit, choose_rounds())
