/* --stage, and fortify stage. */
#include <stdlib.h>

#include "harness/shell.h"

SUITE(stage);

Test(stage, writes_wait_for_apply)
{
	scenario("stage", "writes_wait_for_apply");
}

Test(stage, the_command_has_its_input_and_its_terminal)
{
	scenario("stage", "the_command_has_its_input_and_its_terminal");
}

Test(stage, parts_are_applied_or_discarded)
{
	scenario("stage", "parts_are_applied_or_discarded");
}

Test(stage, a_file_that_both_have_changed_stays_twice)
{
	scenario("stage", "a_file_that_both_have_changed_stays_twice");
}

Test(stage, so_does_one_that_the_host_changes_during_the_run)
{
	scenario("stage", "so_does_one_that_the_host_changes_during_the_run");
}

Test(stage, gits_refreshed_index_is_no_change)
{
	scenario("stage", "gits_refreshed_index_is_no_change");
}

Test(stage, a_commit_counts_once)
{
	scenario("stage", "a_commit_counts_once");
}

Test(stage, a_stage_is_used_once_and_hidden)
{
	scenario("stage", "a_stage_is_used_once_and_hidden");
}

Test(stage, a_way_around_it_is_refused_or_named)
{
	scenario("stage", "a_way_around_it_is_refused_or_named");
}

Test(stage, the_commands_find_the_stage_that_is_meant)
{
	scenario("stage", "the_commands_find_the_stage_that_is_meant");
}

Test(stage, a_damaged_record_is_named)
{
	scenario("stage", "a_damaged_record_is_named");
}

Test(stage, a_slow_apply_shows_progress)
{
	scenario("stage", "a_slow_apply_shows_progress");
}

Test(stage, it_beats_rw_and_loses_to_ro)
{
	scenario("stage", "it_beats_rw_and_loses_to_ro");
}

Test(stage, rules_leave_no_trace)
{
	scenario("stage", "rules_leave_no_trace");
}

Test(stage, apply_checks_the_rules_of_every_run)
{
	scenario("stage", "apply_checks_the_rules_of_every_run");
}

Test(stage, apply_is_not_led_astray)
{
	scenario("stage", "apply_is_not_led_astray");
}

Test(stage, holes_are_not_read)
{
	scenario("stage", "holes_are_not_read");
}

Test(stage, launches_that_join_share_the_stage)
{
	scenario("stage", "launches_that_join_share_the_stage");
}

Test(stage, a_path_that_matches_nothing_is_an_error)
{
	scenario("stage", "a_path_that_matches_nothing_is_an_error");
}

Test(stage, a_stage_follows_its_directory)
{
	scenario("stage", "a_stage_follows_its_directory");
}

Test(stage, a_directory_that_is_replaced_during_the_run_gets_nothing)
{
	scenario("stage", "a_directory_that_is_replaced_during_the_run_gets_nothing");
}

Test(stage, a_power_cut_damages_no_file)
{
	world_act_as_root();
	scenario("stage", "a_power_cut_damages_no_file");
}

Test(stage, what_cannot_be_staged_is_said)
{
	scenario("stage", "what_cannot_be_staged_is_said");
}

Test(stage, what_the_host_moves_in_is_a_conflict)
{
	scenario("stage", "what_the_host_moves_in_is_a_conflict");
}

Test(stage, so_is_a_directory_that_the_host_removes)
{
	scenario("stage", "so_is_a_directory_that_the_host_removes");
}

Test(stage, a_killed_apply_is_finished_or_undone)
{
	scenario("stage", "a_killed_apply_is_finished_or_undone");
}

Test(stage, a_killed_discard_takes_all_or_nothing)
{
	scenario("stage", "a_killed_discard_takes_all_or_nothing");
}

Test(stage, a_running_sandbox_sees_what_the_manual_says)
{
	scenario("stage", "a_running_sandbox_sees_what_the_manual_says");
}

Test(stage, an_extended_attribute_is_a_change)
{
	scenario("stage", "an_extended_attribute_is_a_change");
}

Test(stage, an_empty_stage_does_not_outlive_its_directory)
{
	scenario("stage", "an_empty_stage_does_not_outlive_its_directory");
}

Test(stage, acls_are_kept_or_named)
{
	scenario("stage", "acls_are_kept_or_named");
}

Test(stage, npm_and_git_give_the_tree_of_a_direct_run)
{
	scenario("stage_tools", "npm_and_git_give_the_tree_of_a_direct_run");
}

Test(stage, make_goes_by_the_times_of_the_stage)
{
	scenario("stage_tools", "make_goes_by_the_times_of_the_stage");
}

Test(stage, git_rewrites_its_history)
{
	scenario("stage_tools", "git_rewrites_its_history");
}

Test(stage, a_failed_look_at_the_directory_is_not_an_absent_stage)
{
	scenario("stage_tools", "a_failed_look_at_the_directory_is_not_an_absent_stage");
}

Test(stage, a_directory_that_cannot_be_renamed_is_named)
{
	scenario("stage_tools", "a_directory_that_cannot_be_renamed_is_named");
}

Test(stage, a_stage_that_fills_the_disk_is_discarded_in_part)
{
	world_act_as_root();
	scenario("stage", "a_stage_that_fills_the_disk_is_discarded_in_part");
}

Test(stage, a_full_disk_loses_nothing)
{
	world_act_as_root();
	scenario("stage", "a_full_disk_loses_nothing");
}

Test(stage, roots_stage_keeps_the_owners)
{
	world_act_as_root();
	scenario("stage", "roots_stage_keeps_the_owners");
}

Test(stage, random_work_gives_the_tree_of_a_direct_run)
{
	world_allow_more_time(getenv("STRESS") ? 15 : 2);
	succeeds(format("python3 $SOURCE/tests/stage_property.py 1 %d",
			getenv("STRESS") ? 600 : 12));
}
