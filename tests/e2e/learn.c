/* fortify learn */
#include "harness/desktop.h"
#include "harness/internet.h"
#include "harness/shell.h"

/* In a network of the test's own, since every public host is allowed. */
ROOT_SUITE(learn);

Test(learn, a_home_with_a_mount_takes_writes)
{
	as_root("mkdir ~/mounted; mount -t tmpfs none ~/mounted");
	scenario("learn", "a_home_with_a_mount_takes_writes");
}

Test(learn, the_hosts_that_it_reached_are_allowed)
{
	internet_create_with_echo();
	as_root("echo 203.0.113.10 registry.npmjs.org >>/etc/hosts");
	scenario("learn", "hosts");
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

Test(learn, an_editor_is_learned_without_its_document)
{
	desktop_start_sway();
	scenario("learn", "an_editor_is_learned_without_its_document");
}
