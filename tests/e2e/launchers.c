/* fortify launcher. See tests/scenarios/launchers. */
#include "harness/desktop.h"

SUITE(launchers);

Test(launchers, bus_activation_does_not_lead_around_the_sandbox)
{
	desktop_start_session_bus("org.example.Viewer");
	scenario("launchers", "is_not_activated_over_the_bus");
}
