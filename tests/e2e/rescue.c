/* --rescue: no save vanishes. tests/apps/rescue.c has the real editors. */
#include "harness/accounts.h"
#include "harness/desktop.h"

SUITE(rescue);

static void make_runtime_directory(const char *user)
{
	as_root(format("install -d -o %s /run/user/$(id -u %s)", user, user));
}

Test(rescue, saves_in_the_home_and_beside_a_share_are_kept)
{
	scenario("rescue", "saves_are_kept");
}

Test(rescue, a_tree_that_is_too_deep_to_walk_is_kept_with_the_rest)
{
	scenario("rescue", "a_deep_tree_stops_nothing");
}

Test(rescue, a_run_that_left_nothing_keeps_nothing)
{
	scenario("rescue", "nothing_else_is");
}

Test(rescue, it_is_on_where_people_save)
{
	desktop_start_newer_sway();
	desktop_start_x11();
	scenario("rescue", "is_on_where_people_save");
}

Test(rescue, a_worktree_is_kept_whole)
{
	scenario("rescue", "a_worktree_is_kept_whole");
}

Test(rescue, work_beneath_a_dot_or_the_runtime_directory_is_kept)
{
	scenario("rescue", "dots_on_the_way_lose_nothing");
}

Test(rescue, it_outlasts_a_killed_launcher)
{
	scenario("rescue", "outlasts_a_kill");
}

Test(rescue, a_detached_or_joined_command_is_rescued_too)
{
	scenario("rescue", "detached_and_joined");
}

Test(rescue, a_save_beside_a_file_in_any_private_directory_is_kept)
{
	make_runtime_directory("tester");
	scenario("rescue", "beside_a_file_anywhere");
}

Test(rescue, a_save_beside_a_grant_is_kept)
{
	make_runtime_directory("tester");
	scenario("rescue", "beside_a_grant");
	scenario("rescue", "beneath_a_dot_for_a_joiner");
}

Test(rescue, a_save_beside_a_grant_fails_where_it_would_be_lost)
{
	make_runtime_directory("tester");
	scenario("rescue", "where_a_grant_cannot_keep");
}

Test(rescue, on_a_full_disk_the_command_runs_and_each_save_is_kept_or_fails)
{
	as_root("mount -t tmpfs -o size=2m,nr_inodes=400,uid=$(id -u tester),gid=$(id -g tester) tmpfs $HOME");
	scenario("rescue", "on_a_full_disk");
	scenario("rescue", "on_a_full_disk --state old");
	scenario("rescue", "on_a_full_disk --persist $HOME/.old.json");
}

Test(rescue, so_are_saves_beside_a_persisted_file)
{
	scenario("rescue", "beside_a_persisted_file");
}

Test(rescue, no_other_sandbox_sees_the_files)
{
	scenario("rescue", "is_hidden");
}

Test(rescue, launches_at_once_keep_their_own_files)
{
	scenario("rescue", "launches_at_once");
}

Test(rescue, random_trees_keep_exactly_their_visible_files)
{
	scenario("rescue", "random_trees");
}

Test(rescue, without_a_place_for_them_saves_fail)
{
	scenario("rescue", "without_a_place");
}

Test(rescue, it_works_without_namespaces)
{
	scenario("rescue", "without_namespaces");
}

Test(rescue, it_works_for_root)
{
	make_runtime_directory("root");
	world_act_as_root();
	succeeds("chown root ~");
	scenario("rescue", "saves_are_kept");
	scenario("rescue", "nothing_else_is");
	scenario("rescue", "beside_a_grant");
	scenario("rescue", "where_a_grant_cannot_keep");
}

Test(rescue, it_works_for_another_account)
{
	accounts_allow_sudo();
	scenario("rescue", "saves_are_kept " SUDO);
	scenario("rescue", "nothing_else_is " SUDO);
	scenario("rescue", "outlasts_a_kill " SUDO);
	make_runtime_directory("tester");
	scenario("rescue", "where_a_grant_cannot_keep " SUDO);
}

/* Its home lasts anyway. */
Test(rescue, it_works_for_an_identity)
{
	accounts_give_subuids();
	scenario("rescue", "beside_a_share " SUBUID);
	scenario("rescue", "nothing_else_is " SUBUID);
	scenario("rescue", "a_failed_call_is_made_up_for " SUBUID);
	make_runtime_directory("tester");
	scenario("rescue", "beside_a_grant " SUBUID);
}
