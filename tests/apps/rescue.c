/* --rescue, with real editors that save where nothing would last. */
#include "harness/desktop.h"

ROOT_SUITE(rescue);

Test(rescue, featherpad_saves_in_the_home)
{
	desktop_start_older_sway();
	scenario("rescue_apps", "featherpad_saves_in_the_home");
}

Test(rescue, gimp_saves_beside_the_file_that_it_opened)
{
	desktop_start_x11();
	world_allow_more_time(3);
	scenario("rescue_apps", "gimp_saves_beside_its_file");
}
