/* --rescue: no save vanishes. tests/apps/rescue.c has the real editors. */
#include "harness/accounts.h"
#include "harness/desktop.h"

SUITE(rescue);

static void make_runtime_directory(const char *user)
{
	as_root(format("install -d -o %s /run/user/$(id -u %s)", user, user));
}

Test(rescue, it_is_on_where_people_save)
{
	desktop_start_newer_sway();
	desktop_start_x11();
	scenario("rescue", "is_on_where_people_save");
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
