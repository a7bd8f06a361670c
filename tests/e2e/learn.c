/* fortify learn */
#include "harness/desktop.h"
#include "harness/internet.h"
#include "harness/shell.h"

/* In a network of the test's own, since every public host is allowed. */
ROOT_SUITE(learn);

Test(learn, names_directories_and_persists_writes)
{
	scenario("learn", "names_directories_and_persists_writes");
}

Test(learn, follows_links_and_interpreters)
{
	scenario("learn", "follows_links_and_interpreters");
}

Test(learn, never_shares_the_home_or_credentials)
{
	scenario("learn", "never_shares_the_home_or_credentials");
}

Test(learn, a_sweep_does_not_share_the_home_piece_by_piece)
{
	scenario("learn", "a_sweep_does_not_share_the_home_piece_by_piece");
}

Test(learn, credentials_are_known_wherever_they_lie)
{
	scenario("learn", "credentials_are_known_wherever_they_lie");
}

Test(learn, linked_dotfiles_work)
{
	scenario("learn", "linked_dotfiles_work");
}

Test(learn, secrets_are_not_written_down)
{
	scenario("learn", "secrets_are_not_written_down");
}

Test(learn, relative_paths_keep_their_meaning)
{
	scenario("learn", "relative_paths_keep_their_meaning");
}

Test(learn, a_commit_in_a_worktree_is_kept)
{
	scenario("learn", "a_commit_in_a_worktree_is_kept");
}

Test(learn, given_shares_cause_no_warning)
{
	scenario("learn", "given_shares_cause_no_warning");
}

Test(learn, the_number_of_rules_is_bounded)
{
	scenario("learn", "the_number_of_rules_is_bounded");
}

Test(learn, a_home_with_a_mount_takes_writes)
{
	as_root("mkdir ~/mounted; mount -t tmpfs none ~/mounted");
	scenario("learn", "a_home_with_a_mount_takes_writes");
}

Test(learn, a_second_run_keeps_the_edits)
{
	scenario("learn", "a_second_run_keeps_the_edits");
}

Test(learn, odd_names_stay_text)
{
	scenario("learn", "odd_names_stay_text");
}

Test(learn, a_refused_call_is_added_only_after_a_failure)
{
	scenario("learn", "a_refused_call_is_added_only_after_a_failure");
}

Test(learn, dev_is_extended_where_it_saves_rules)
{
	scenario("learn", "dev_is_extended_where_it_saves_rules");
}

Test(learn, npm_installs)
{
	scenario("learn", "npm_installs");
}

Test(learn, pip_installs)
{
	scenario("learn", "pip_installs");
}

Test(learn, a_compiler_builds)
{
	scenario("learn", "a_compiler_builds");
}

Test(learn, chromium_renders)
{
	scenario("learn", "chromium_renders");
}

Test(learn, the_hosts_that_it_reached_are_allowed)
{
	internet_create_with_echo();
	as_root("echo 203.0.113.10 registry.npmjs.org >>/etc/hosts");
	scenario("learn", "hosts");
}

Test(learn, changes_to_the_users_files_are_kept)
{
	scenario("learn", "changes_to_the_users_files_are_kept");
}

Test(learn, data_in_hidden_directories_is_the_users_too)
{
	scenario("learn", "data_in_hidden_directories_is_the_users_too");
}

Test(learn, changes_through_links_are_kept)
{
	scenario("learn", "changes_through_links_are_kept");
}

Test(learn, what_the_host_runs_is_not_made_writable)
{
	scenario("learn", "what_the_host_runs_is_not_made_writable");
}

Test(learn, a_save_that_cannot_work_is_named)
{
	scenario("learn", "a_save_that_cannot_work_is_named");
}

Test(learn, what_the_trial_saves_is_rescued)
{
	scenario("learn", "what_the_trial_saves_is_rescued");
}

Test(learn, sound_is_learned_as_it_is_used)
{
	desktop_start_pulseaudio("");
	scenario("learn", "sound_is_learned_as_it_is_used");
}

Test(learn, a_gtk_program_shows_its_window)
{
	desktop_start_sway();
	desktop_start_pulseaudio("");
	desktop_start_session_bus("org.example.Echo org.example.Other");
	scenario("learn", "a_gtk_program_shows_its_window");
}
