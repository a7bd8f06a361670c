/* The host goes on working in what is shared. The scenarios are in tests/scenarios/host_changes. */
#include <stdlib.h>

#include "harness/accounts.h"
#include "harness/kernel.h"

ROOT_SUITE(host_changes);

Test(host_changes, a_share_from_elsewhere_is_put_back)
{
	scenario("host_changes", "replaced_directory --rw-at $T/elsewhere b");
}

Test(host_changes, placeholders_are_made_again_for_an_identity)
{
	accounts_give_subuids();
	scenario("host_changes", "deleted_file " SUBUID);
}

Test(host_changes, and_for_another_account)
{
	accounts_allow_sudo();
	scenario("host_changes", "deleted_file " SUDO);
}

Test(host_changes, and_for_root)
{
	world_act_as_root();
	succeeds("chown root: .");
	scenario("host_changes", "deleted_file");
}

Test(host_changes, git_cleans_around_a_placeholder_which_shows_what_the_host_puts_in_it)
{
	scenario("host_changes", "cleaning_inside");
	if (kernel_has(KERNEL_TMPFS_ATTRIBUTES, "--scratch ."))
		succeeds("fortify exec --scratch . --protect other git clean -qfd");
}

Test(host_changes, random_rules_hold_through_random_changes_and_leave_no_trace)
{
	const bool is_full = getenv("STRESS");

	world_allow_more_time(is_full ? 20 : 2);
	succeeds(format("$SOURCE/tests/compare_host_changes.py 1 %d", is_full ? 400 : 20));
}
