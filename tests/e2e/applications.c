/* The built-in profiles of a browser and a viewer, on a whole desktop. The others are in
 * tests/apps. */
#include "harness/portals.h"

ROOT_SUITE(applications);

Test(applications, chromium_can_be_lived_in)
{
	portals_run_application("browses chromium");
}

Test(applications, evince_sees_only_its_file)
{
	portals_run_application("shows_only_its_file evince pdf");
}

Test(applications, the_plain_browser_profile_says_that_nothing_is_kept)
{
	prints("fortify exec -p browser true 2>&1 | grep -c 'keeps no logins'", "1");
	prints("for option in -q '--home .' '--persist ~/.a' '-p chromium'; do fortify exec -p browser $option true; done; echo quiet",
	       "quiet");
}
