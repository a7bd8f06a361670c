/* --image, for an ordinary user with subordinate IDs, and for root. */
#include "harness/accounts.h"

ROOT_SUITE(images);
ROOT_SUITE(roots_images);

#define FOR_USER(name)                                                                             \
	Test(images, name)                                                                         \
	{                                                                                          \
		accounts_give_subuids();                                                           \
		scenario("images", #name);                                                         \
	}
#define FOR_ROOT(name)                                                                             \
	Test(roots_images, name)                                                                   \
	{                                                                                          \
		as_root("chown -R root: $T");                                                      \
		world_act_as_root();                                                               \
		scenario("images", #name);                                                         \
	}
#define FOR_BOTH(name) FOR_USER(name) FOR_ROOT(name)

FOR_BOTH(it_has_the_images_settings_and_owners)
FOR_BOTH(it_is_thrown_away)
FOR_BOTH(what_it_writes_in_a_share_is_the_callers)
FOR_BOTH(no_setuid_file_stays_in_a_share)
FOR_BOTH(what_others_own_in_a_share_is_spared)
FOR_BOTH(no_sandbox_changes_a_kept_image)
FOR_BOTH(unusual_layers_work)
FOR_BOTH(whiteouts_count_in_closed_directories)
FOR_BOTH(it_reaches_nothing_of_the_hosts)
FOR_BOTH(the_other_options_hold)
FOR_BOTH(a_registry_is_asked_once_and_layers_are_shared)
FOR_BOTH(every_kind_of_reference_works)
FOR_BOTH(random_layers_give_what_the_standard_says)
FOR_BOTH(a_layer_writes_only_to_itself)
FOR_ROOT(a_pulled_image_survives_a_power_cut)
FOR_BOTH(the_programs_of_a_pull_are_confined)
FOR_USER(an_image_in_use_outlasts_its_removal)
FOR_USER(logins_are_used_and_not_shown)
FOR_USER(a_false_layer_is_refused)
FOR_USER(pulls_survive_a_kill_and_each_other)
FOR_USER(a_hundred_layers_work)
FOR_USER(the_ids_of_identities_stay_closed)

Test(images, without_other_ids_it_says_what_fails)
{
	scenario("images", "without_other_ids_it_says_what_fails");
}

Test(images, no_setuid_file_stays_in_a_share_without_other_ids)
{
	scenario("images", "no_setuid_file_stays_in_a_share");
}

Test(images, whiteouts_count_in_closed_directories_without_other_ids)
{
	scenario("images", "whiteouts_count_in_closed_directories");
}
