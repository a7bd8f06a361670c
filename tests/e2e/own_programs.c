/* The programs that fortify itself runs, outside the sandbox or in a sidecar. */
#include "harness/accounts.h"
#include "harness/desktop.h"

ROOT_SUITE(own_programs);

Test(own_programs, none_comes_from_a_writable_share)
{
	accounts_give_subuids();
	accounts_allow_sudo();
	scenario("own_programs", "is_passed_over newuidmap " SUBUID);
	scenario("own_programs", "is_passed_over newgidmap " SUBUID);
	scenario("own_programs", "is_passed_over getent " SUDO);
	scenario("own_programs", "is_passed_over sudo " SUDO);
}

Test(own_programs, nor_does_a_sidecar)
{
	desktop_start_session_bus("");
	desktop_start_x11();
	scenario("own_programs", "a_sidecar_is_passed_over xdg-dbus-proxy --dbus");
	scenario("own_programs", "a_sidecar_is_passed_over Xephyr --x11");
}

Test(own_programs, nor_by_a_link_a_relative_entry_or_a_script)
{
	accounts_give_subuids();
	scenario("own_programs", "no_detour_leads_there " SUBUID);
	scenario("own_programs", "nor_from_a_worktrees_git_directory " SUBUID);
}
