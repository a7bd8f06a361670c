/* Profiles that come from the settings of Fence, sandbox-runtime and Claude Code. */
#include "harness/internet.h"
#include "harness/shell.h"

SUITE(imports);

#define IMPORTED "fortify exec -c $T/profile.json "

static void import(const char *tool, const char *settings)
{
	succeeds(format("fortify profile import --from %s - <<<'%s' >$T/profile.json", tool,
			settings));
}

Test(imports, only_the_allowed_hosts_are_reached)
{
	static const char *const denials[][2] = {
		{"fence",
		 "{\"network\": {\"allowedDomains\": [\"good.test\", \"other.test\"], \"deniedDomains\": [\"other.test\"]}}"},
		{"srt",
		 "{\"network\": {\"allowedDomains\": [\"good.test\", \"other.test\"], \"deniedResolvedAddresses\": [\"203.0.113.11/32\"]}}"},
		{"claude", "{\"permissions\": {\"allow\": [\"WebFetch(domain:good.test)\"]}}"},
		{"claude",
		 "{\"sandbox\": {\"network\": {\"allowedDomains\": [\"good.test\", \"other.test\"], \"deny\": [{\"domain\": [\"other.test\"]}]}}}"},
	};

	internet_create();
	import("srt", "{\"network\": {\"allowedDomains\": [\"other.test\"]}}");
	prints(IMPORTED GREET("other.test", 80), "hi");
	for (size_t i = 0; i < COUNT_OF(denials); i++) {
		import(denials[i][0], denials[i][1]);
		succeeds(IMPORTED GREET("good.test", 80) " | grep hi");
		fails(IMPORTED GREET("other.test", 80), "refused");
	}
}

Test(imports, fence_reaches_the_hosts_ports_only_with_its_switch)
{
	world_need_root();
	background("server", "exec python3 -m http.server --bind 127.0.0.1 8123");
	eventually("curl -sf http://127.0.0.1:8123");
	import("fence",
	       "{\"network\": {\"allowLocalOutbound\": true, \"allowLocalOutboundPorts\": [8123]}}");
	succeeds(IMPORTED "curl -sf http://127.0.0.1:8123");
	import("fence", "{\"network\": {\"allowLocalOutboundPorts\": [8123]}}");
	fails(IMPORTED "curl -sS http://127.0.0.1:8123", "connect");
}
