/* --join */
#include "harness/accounts.h"

SUITE(join);

Test(join, launches_at_one_instant_share_a_sandbox)
{
	scenario("join", "launches_at_one_instant_share_a_sandbox");
}

Test(join, none_is_lost_while_sandboxes_come_and_go)
{
	scenario("join", "none_is_lost_while_sandboxes_come_and_go");
}

Test(join, it_lasts_until_the_last_command_ends)
{
	scenario("join", "it_lasts_until_the_last_command_ends");
}

Test(join, another_policy_is_refused)
{
	scenario("join", "another_policy_is_refused");
}

Test(join, it_brings_its_own_files_directory_and_variables)
{
	scenario("join", "it_brings_its_own_files_directory_and_variables");
}

Test(join, works_under_other_uids)
{
	accounts_give_subuids();
	accounts_allow_sudo();
	scenario("join", "it_brings_its_own_files_directory_and_variables " SUBUID);
	scenario("join", "it_lasts_until_the_last_command_ends " SUDO);
}

Test(join, so_is_the_last_releases_wider_default)
{
	world_need_built("released");
	succeeds(
		"$SOURCE/build/released/fortify exec --join --name old --try pulse --detach sleep 99");
	refuses("fortify exec --join --name old --try pulse true", "without --pulse-mode playback");
	succeeds("fortify exec --join --name new --try pulse --detach sleep 99\n"
		 "fortify exec --join --name new --try pulse true");
}
