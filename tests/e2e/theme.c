/* --theme. See tests/scenarios/theme. */
#include "harness/accounts.h"
#include "harness/desktop.h"

SUITE(theme);

static void play_on_sway(const char *call)
{
	desktop_start_newer_sway();
	scenario("theme", call);
}

Test(theme, gtk3_looks_as_it_does_outside)
{
	play_on_sway("gtk_matches gtk3");
}

Test(theme, also_under_an_identity_and_with_a_bus)
{
	accounts_give_subuids();
	desktop_start_session_bus("");
	play_on_sway("gtk_matches gtk3 --identity 1");
}

Test(theme, so_does_a_state_which_may_hold_the_themes_places)
{
	scenario("theme",
		 "keeps_own_settings --state app --persist ~/.config --persist ~/.local/share");
	accounts_give_subuids();
	succeeds("rm -r ~/.config ~/.local/share/fonts");
	scenario("theme", "keeps_own_settings --identity 1 --state other --persist ~/.config");
}

Test(theme, it_reaches_an_identity_of_fsu)
{
	accounts_install_fsu();
	scenario("theme", "reaches_another_uid 'OnlyMe Serif' --identity 1 --method fsu");
}

Test(theme, another_account_gets_the_settings_and_no_directory)
{
	accounts_allow_sudo();
	scenario("theme", "reaches_another_uid \"$(fc-match -f '%{family}' Mine)\" --user guest");
}

Test(theme, it_reaches_roots_command)
{
	world_act_as_root();
	succeeds("chown root: ~");
	scenario("theme", "reaches_another_uid 'OnlyMe Serif'");
}

Test(theme, a_display_brings_the_font_cache_and_the_sessions_variables)
{
	play_on_sway("brings_the_session --wayland");
	desktop_start_x11();
	scenario("theme", "brings_the_session --x11-mode=shared");
}
