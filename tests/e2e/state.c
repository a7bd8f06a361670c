/* --persist and fortify state. */
#include "harness/accounts.h"

SUITE(state);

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

Test(state, a_full_disk_can_be_freed)
{
	as_root("mount -t tmpfs -o size=2m,nr_inodes=400,uid=$(id -u tester),gid=$(id -g tester) tmpfs $HOME");
	scenario("state", "a_full_disk_can_be_freed");
}
