/* The GitHub and GitLab examples, where they need servers or IDs. See tests/scenarios/pipelines. */
#include "harness/accounts.h"
#include "harness/internet.h"
#include "harness/shell.h"

SUITE(pipelines);

Test(pipelines, only_the_named_hosts_are_reached)
{
	internet_create();
	scenario("pipelines", "only_the_named_hosts_are_reached");
}

Test(pipelines, a_step_runs_in_an_image)
{
	accounts_give_subuids();
	scenario("pipelines", "a_step_runs_in_an_image");
}
