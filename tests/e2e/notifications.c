/* fortify's own lines, in a real notification server. */
#include "harness/desktop.h"

SUITE(notifications);

static void on_a_desktop(const char *call)
{
	desktop_start_sway();
	scenario("notifications", call);
}

Test(notifications, a_failed_launch_is_shown)
{
	on_a_desktop("a_failed_launch_is_shown");
}

Test(notifications, nothing_is_shown_to_those_who_read_standard_error)
{
	on_a_desktop("nothing_is_shown_to_those_who_read_standard_error");
}

Test(notifications, a_refused_microphone_and_rescued_files_are_shown)
{
	desktop_start_pulseaudio("");
	on_a_desktop("a_refused_microphone_and_rescued_files_are_shown");
}

Test(notifications, names_stay_text)
{
	on_a_desktop("names_stay_text");
}

Test(notifications, a_command_cannot_flood)
{
	on_a_desktop("a_command_cannot_flood");
}

Test(notifications, a_server_that_hangs_holds_nothing_up)
{
	on_a_desktop("a_server_that_hangs_holds_nothing_up");
}
