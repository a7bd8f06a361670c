/* The profiles of coding agents and of registries. tests/agents has them with the real agents. */
#include "harness/shell.h"
#include "harness/vendors.h"

ROOT_SUITE(agent_profiles);

Test(agent_profiles, each_gets_only_its_own_key_and_hosts)
{
	vendors_serve();
	scenario("agent_profiles", "each_gets_only_its_own_key_and_hosts");
}

Test(agent_profiles, telemetry_is_refused_without_a_word)
{
	vendors_serve();
	scenario("agent_profiles", "telemetry_is_refused_without_a_word");
}

Test(agent_profiles, npm_installs_only_with_its_profile)
{
	vendors_serve();
	succeeds("git init -q; echo {} >package.json");
	fails("fortify exec -p claude npm install --fetch-retries 0 greeting",
	      "add --allow-host registry.npmjs.org");
	prints("fortify exec -p claude -p npm npm install --silent greeting; node -p 'require(\"greeting\")'",
	       "hi from the registry");
}
