/* --image with real systems. */
#include "harness/accounts.h"
#include "harness/internet.h"

ROOT_SUITE(images);

static void serve_mirror(void)
{
	world_allow_more_time(4);
	accounts_give_subuids();
	internet_create_empty();
	internet_serve("mirror", 80,
		       "python3 -m http.server -d $SOURCE/build/debian13-image/mirror 80");
}

Test(images, a_user_installs_a_package_on_debian)
{
	serve_mirror();
	scenario("smoke_test", "a_package_installs_and_its_service_runs");
}

Test(images, root_installs_a_package_on_debian)
{
	serve_mirror();
	as_root("chown -R root: $T");
	world_act_as_root();
	scenario("smoke_test", "a_package_installs_and_its_service_runs");
}

Test(images, a_program_on_musl_finds_accounts_and_hosts)
{
	serve_mirror();
	scenario("smoke_test", "musl_works");
}

Test(images, a_secret_is_used_and_not_shown)
{
	accounts_give_subuids();
	internet_create_with_echo();
	scenario("smoke_test", "a_secret_works");
}
