/* --net and --hostname. */
#include "harness/shell.h"

SUITE(network);

Test(network, the_hosts_network_is_reached_only_with_net)
{
	const char *fetch = "bash -c 'cat </dev/tcp/127.0.0.1/'$(cat port)";

	background("server", "exec servers.py greet >port");
	eventually("test -s port");
	fails(format("fortify exec %s", fetch), "Connection refused");
	prints(format("fortify exec --net %s", fetch), "hello");
}

Test(network, names_resolve_when_resolv_conf_is_a_link_into_run)
{
	as_root("mkdir /run/resolve; echo 'nameserver 127.0.0.53' >/run/resolve/stub.conf\n"
		"ln -sf ../run/resolve/stub.conf /etc/resolv.conf");
	world_act_as_root();
	background("dns",
		   "exec dnsmasq -d -C /dev/null -R -z -a 127.0.0.53 -A /app.test/192.0.2.7");
	world_act_as_user();
	eventually("getent hosts app.test");
	prints("fortify exec --net getent hosts app.test | xargs", "192.0.2.7 app.test");
	fails("fortify exec getent hosts app.test", "");
}

Test(network, the_host_name_can_be_set_and_resolves)
{
	prints("fortify exec uname -n", succeeds("uname -n"));
	prints("fortify exec --hostname box sh -c 'uname -n; cat /etc/hostname; getent hosts box' |"
	       "xargs",
	       "box box 127.0.1.1 box");
}
