/* --persist and fortify state. */
#include "harness/accounts.h"

SUITE(state);

Test(state, lasts_and_leaves_the_host_alone)
{
	scenario("state", "lasts_and_leaves_the_host_alone");
}

Test(state, can_be_removed)
{
	scenario("state", "can_be_removed");
}

Test(state, nothing_else_lasts)
{
	scenario("state", "nothing_else_lasts");
}

Test(state, is_shared_and_survives_a_kill)
{
	scenario("state", "is_shared_and_survives_a_kill");
}

Test(state, is_hidden_unless_it_is_named)
{
	scenario("state", "is_hidden_unless_it_is_named");
}

Test(state, follows_no_link_that_a_run_has_left)
{
	scenario("state", "follows_no_link_that_a_run_has_left");
}

Test(state, lies_over_shares)
{
	scenario("state", "lies_over_shares");
}

Test(state, keeps_no_mount_points)
{
	scenario("state", "keeps_no_mount_points");
}

Test(state, goes_by_its_profile)
{
	scenario("state", "goes_by_its_profile");
}

Test(state, refuses_a_newer_format)
{
	scenario("state", "refuses_a_newer_format");
}

Test(state, works_under_an_identity)
{
	accounts_give_subuids();
	scenario("state", "lasts_and_leaves_the_host_alone " SUBUID);
	succeeds("fortify state remove other; fortify exec " SUBUID " touch ~/own");
	scenario("state", "can_be_removed " SUBUID);
	succeeds("fortify exec " SUBUID " --state app --persist ~/data test -e ~/own -a -O ~/data");
}

Test(state, works_under_fsu)
{
	accounts_install_fsu();
	scenario("state", "lasts_and_leaves_the_host_alone " FSU);
	scenario("state", "says_how_another_uid_removes_it " FSU);
}

Test(state, works_under_sudo)
{
	accounts_allow_sudo();
	scenario("state", "lasts_and_leaves_the_host_alone " SUDO);
	scenario("state", "says_how_another_uid_removes_it " SUDO);
}

Test(state, works_for_root)
{
	world_act_as_root();
	succeeds("chown root ~");
	scenario("state", "lasts_and_leaves_the_host_alone");
}

Test(state, keeps_a_file_of_any_name)
{
	scenario("state", "keeps_a_file_of_any_name");
}

Test(state, keeps_a_databases_log)
{
	scenario("state", "keeps_a_databases_log");
}

Test(state, a_full_disk_can_be_freed)
{
	as_root("mount -t tmpfs -o size=2m,nr_inodes=400,uid=$(id -u tester),gid=$(id -g tester) tmpfs $HOME");
	scenario("state", "a_full_disk_can_be_freed");
}
