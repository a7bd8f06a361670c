/* The GitHub and GitLab examples, where they need servers. See tests/scenarios/pipelines. */
#include "harness/internet.h"
#include "harness/shell.h"

SUITE(pipelines);

Test(pipelines, only_the_named_hosts_are_reached)
{
	internet_create();
	scenario("pipelines", "only_the_named_hosts_are_reached");
}
