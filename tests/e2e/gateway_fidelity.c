/* The gateway changes nothing but the secret. */
#include "harness/internet.h"
#include "harness/shell.h"

static void serve(void)
{
	world_create_as_root();
	world_allow_more_time(3);
	internet_create_with_node("awkward_server.js");
}

TestSuite(gateway_fidelity, .init = serve, .fini = world_destroy);

Test(gateway_fidelity, an_answer_that_is_cut_short_fails)
{
	scenario("gateway_fidelity", "an_answer_that_is_cut_short_fails");
}

Test(gateway_fidelity, an_upload_that_is_cut_short_fails)
{
	scenario("gateway_fidelity", "an_upload_that_is_cut_short_fails");
}

Test(gateway_fidelity, unusual_answers_pass)
{
	scenario("gateway_fidelity", "unusual_answers_pass");
}

Test(gateway_fidelity, unusual_requests_pass)
{
	scenario("gateway_fidelity", "unusual_requests_pass");
}

Test(gateway_fidelity, malformed_requests_do_not_pass)
{
	scenario("gateway_fidelity", "malformed_requests_do_not_pass");
}

Test(gateway_fidelity, a_thousand_connections_at_once)
{
	scenario("gateway_fidelity", "a_thousand_connections_at_once");
}

Test(gateway_fidelity, an_unread_stream_stalls_no_other)
{
	scenario("gateway_fidelity", "an_unread_stream_stalls_no_other");
}
