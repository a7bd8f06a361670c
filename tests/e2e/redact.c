/* --redact, and the credentials that -p dev and -p agent keep out. */
#include "harness/shell.h"

SUITE(redact);

Test(redact, git_reads_the_same_settings)
{
	scenario("redact", "git_reads_the_same_settings");
}

Test(redact, npm_asks_a_scopes_own_registry)
{
	scenario("redact", "npm_asks_a_scopes_own_registry");
}

Test(redact, variables_keep_their_meaning)
{
	scenario("redact", "variables_keep_their_meaning");
}

Test(redact, an_index_in_a_variable_keeps_its_address)
{
	scenario("redact", "an_index_in_a_variable_keeps_its_address");
}

Test(redact, pip_reads_the_same_settings)
{
	scenario("redact", "pip_reads_the_same_settings");
}

Test(redact, named_certificates_are_copied_without_keys)
{
	scenario("redact", "named_certificates_are_copied_without_keys");
}

Test(redact, editors_settings_are_shared_only_by_name)
{
	scenario("redact", "editors_settings_are_shared_only_by_name");
}

Test(redact, an_unknown_format_is_refused)
{
	scenario("redact", "an_unknown_format_is_refused");
}

Test(redact, a_broken_file_is_left_out)
{
	scenario("redact", "a_broken_file_is_left_out");
}

Test(redact, no_share_shows_the_original)
{
	scenario("redact", "no_share_shows_the_original");
}

Test(redact, dotfiles_can_be_edited_unless_they_hold_a_secret)
{
	scenario("redact", "dotfiles_can_be_edited_unless_they_hold_a_secret");
}

Test(redact, a_login_on_the_host_stays_out_of_a_running_sandbox)
{
	scenario("redact", "a_login_on_the_host_stays_out_of_a_running_sandbox");
}

Test(redact, files_that_variables_move_are_found)
{
	scenario("redact", "files_that_variables_move_are_found");
}

Test(redact, agent_shows_no_tools_credentials)
{
	scenario("redact", "agent_shows_no_tools_credentials");
}

/* Git and Node are started twice for each file. */
Test(redact, random_files_keep_their_meaning)
{
	static const char *const runs[] = {"gitconfig 200", "npmrc 20", "ini 100",
					   "toml 100",	    "yaml 40",	"xml 100"};

	for (size_t i = 0; i < COUNT_OF(runs); i++)
		succeeds(format("python3 $SOURCE/tests/redact_property.py %s 0", runs[i]));
}
