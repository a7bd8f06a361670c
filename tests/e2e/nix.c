/* NixOS's layout, and the files in nix/. See tests/scenarios/nix. */
#include "harness/accounts.h"
#include "harness/desktop.h"

ROOT_SUITE(nix);

static void play_as_root(const char *call)
{
	accounts_give_subuids();
	world_act_as_root();
	scenario("nix", call);
}

Test(nix, the_default_sandbox_has_the_system)
{
	play_as_root("as tester has_the_system");
}

Test(nix, so_has_roots)
{
	play_as_root("as root has_the_system");
}

Test(nix, the_users_profiles_are_found_in_every_kind_of_home)
{
	play_as_root("as tester has_the_users_profiles");
}

Test(nix, command_rules_find_programs_in_the_store)
{
	play_as_root("as tester refuses_a_program");
}

Test(nix, a_launcher_outlives_an_upgrade)
{
	play_as_root("as tester names_fortify_by_its_link");
}

Test(nix, applications_run_from_their_commands_and_entries)
{
	desktop_start_session_bus("org.example.Allowed org.example.Other");
	play_as_root("applications_run");
}

Test(nix, mistakes_are_named_before_anything_is_installed)
{
	play_as_root("mistakes_are_named");
}
