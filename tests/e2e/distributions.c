/* The layouts of openSUSE, Fedora and Silverblue. See tests/scenarios/distributions. */
#include "harness/desktop.h"
#include "harness/internet.h"
#include "harness/portals.h"

ROOT_SUITE(distributions);

static void lay_out(const char *distribution)
{
	world_act_as_root();
	scenario("distributions", format("become %s", distribution));
	world_act_as_user();
}

/* Its useradd writes /var/home into /etc/passwd, but an older account has /home there. */
static void on_silverblue(const char *call)
{
	lay_out("silverblue");
	scenario("distributions", format("at_home /var/home/me %s", call));
	scenario("distributions", format("at_home /home/me %s", call));
}

Test(distributions, silverblue_has_usr_local_and_opt)
{
	on_silverblue("local_programs_run");
}

Test(distributions, silverblues_paths_take_rules_by_either_name)
{
	on_silverblue("rules_hold_by_either_name");
}

Test(distributions, silverblues_home_has_both_names)
{
	on_silverblue("the_home_has_both_names");
}

Test(distributions, silverblues_home_takes_profiles_states_and_stages)
{
	on_silverblue("the_home_takes_profiles");
}

Test(distributions, silverblues_home_is_known_by_either_name)
{
	on_silverblue("the_home_is_known_by_either_name");
}

Test(distributions, root_on_silverblue_has_the_same)
{
	lay_out("silverblue");
	world_act_as_root();
	scenario("distributions", "root_has_the_same");
}

Test(distributions, no_advice_shares_every_disk_or_home)
{
	lay_out("silverblue");
	world_act_as_root();
	scenario("distributions", "no_advice_shares_every_disk_or_home");
}

Test(distributions, usr_local_does_not_follow_a_link_that_a_sandbox_could_make)
{
	lay_out("silverblue");
	world_act_as_root();
	scenario("distributions", "planted_links_are_not_followed");
}

Test(distributions, silverblues_local_handlers_do_not_keep_links_from_the_portal)
{
	lay_out("silverblue");
	portals_start();
	prints("grep -c browser /usr/local/share/applications/mimeinfo.cache\n"
	       "fortify exec --dbus wc -c /usr/local/share/applications/mimeinfo.cache",
	       "1\n0 /usr/local/share/applications/mimeinfo.cache");
}

Test(distributions, opensuse_trusts_its_authorities)
{
	internet_create_with_echo();
	lay_out("opensuse");
	scenario("distributions", "authorities_are_trusted");
	scenario("distributions", "only_the_authorities_show_of_var_lib");
}

Test(distributions, opensuses_defaults_are_found_in_usr_etc)
{
	internet_create_with_echo();
	lay_out("opensuse");
	scenario("distributions", "defaults_are_found");
}

Test(distributions, fedora_trusts_its_authorities)
{
	internet_create_with_echo();
	lay_out("fedora");
	scenario("distributions", "authorities_are_trusted");
}
