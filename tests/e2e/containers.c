/* --engine auto in real containers. $FORTIFY_TEST_FILTER names another filter for Docker's part. */
#include <stdlib.h>

#include "harness/shell.h"
#include "harness/vendors.h"

ROOT_SUITE(containers);

static void under_podman(int uid)
{
	vendors_serve();
	world_act_as_root();
	scenario("containers", format("with_namespaces %d", uid));
}

static void under_dockers_filter(int uid)
{
	const char *filter = getenv("FORTIFY_TEST_FILTER");

	vendors_serve();
	world_act_as_root();
	scenario("containers", format("without_namespaces %d %s", uid,
				      filter ? filter : "$SOURCE/tests/docker-like-filter.json"));
}

Test(containers, root_builds_under_podmans_defaults)
{
	under_podman(0);
}

Test(containers, a_user_builds_under_podmans_defaults)
{
	under_podman(1000);
}

Test(containers, root_builds_under_dockers_filter)
{
	under_dockers_filter(0);
}

Test(containers, a_user_builds_under_dockers_filter)
{
	under_dockers_filter(1000);
}
