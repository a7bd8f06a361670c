/* --join */
#include "harness/accounts.h"

SUITE(join);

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
