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
