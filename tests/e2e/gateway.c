/* --secret and --allow-http, with the real HAProxy. */
#include "harness/internet.h"
#include "harness/shell.h"

static void serve(void)
{
	world_create_as_root();
	internet_create_with_echo();
}

TestSuite(gateway, .init = serve, .fini = world_destroy);

Test(gateway, every_client_authenticates)
{
	scenario("gateway", "every_client_authenticates");
}

Test(gateway, the_value_is_nowhere_inside)
{
	scenario("gateway", "the_value_is_nowhere_inside");
}

Test(gateway, it_is_replaced_only_where_it_belongs)
{
	scenario("gateway", "it_is_replaced_only_where_it_belongs");
}

Test(gateway, an_odd_value_passes_whole_or_is_refused)
{
	scenario("gateway", "an_odd_value_passes_whole_or_is_refused");
}

Test(gateway, the_authority_is_the_launchs_own)
{
	scenario("gateway", "the_authority_is_the_launchs_own");
}

Test(gateway, streams_and_large_bodies_pass)
{
	scenario("gateway", "streams_and_large_bodies_pass");
}

Test(gateway, only_the_named_requests_pass)
{
	scenario("gateway", "only_the_named_requests_pass");
}

Test(gateway, haproxy_is_confined_and_ends_with_the_launcher)
{
	scenario("gateway", "haproxy_is_confined_and_ends_with_the_launcher");
}

Test(gateway, nor_in_the_memory_of_init)
{
	world_act_as_root();
	scenario("gateway", "nor_in_the_memory_of_init");
}

Test(gateway, small_writes_are_not_held_back)
{
	world_act_as_root();
	scenario("gateway", "small_writes_are_not_held_back");
}

Test(gateway, without_haproxy_that_is_said)
{
	world_act_as_root();
	scenario("gateway", "without_haproxy_that_is_said");
}

Test(gateway, doctor_starts_haproxy)
{
	scenario("gateway", "doctor_starts_haproxy");
}

Test(gateway, a_replaced_file_is_read_again)
{
	scenario("gateway", "a_replaced_file_is_read_again");
}

Test(gateway, the_command_cannot_choose_the_file)
{
	scenario("gateway", "the_command_cannot_choose_the_file");
}

Test(gateway, an_unreplaced_stand_in_is_said_once)
{
	scenario("gateway", "an_unreplaced_stand_in_is_said_once");
}

Test(gateway, a_joining_launch_must_have_the_same_value)
{
	scenario("gateway", "a_joining_launch_must_have_the_same_value");
}

Test(gateway, explain_names_each_host)
{
	scenario("gateway", "explain_names_each_host");
}
