/* --host-port, --publish, and how the network relay carries connections. */
#include "harness/internet.h"
#include "harness/shell.h"

SUITE(relay);

#define RELAYED EXEC "--host-port $PORT --env PORT "

static void choose_port(const char *variable)
{
	world_export(variable, succeeds("servers.py free_port"));
}

static pid_t start_server(void)
{
	choose_port("PORT");

	const pid_t server = background("peer", "exec peer serve $PORT");

	eventually("peer dial 127.0.0.1 $PORT 1");
	return server;
}

Test(relay, only_the_named_port_of_the_host_is_reached)
{
	start_server();
	succeeds(RELAYED "peer dial 127.0.0.1 $PORT 1");
	succeeds(RELAYED "peer dial ::1 $PORT 1");
	fails(EXEC "--host-port 1 --allow-host '*':$PORT peer dial 127.0.0.1 $PORT 1",
	      "Connection refused");
}

Test(relay, a_published_port_is_on_the_hosts_loopback_alone)
{
	choose_port("PORT");
	background("sandbox", "exec " EXEC "--publish $PORT:80 peer serve 80");
	eventually("peer dial 127.0.0.1 $PORT 1");
	prints("ss -Htln sport = $PORT | awk '{print $4}' | cut -d: -f1", "127.0.0.1");
	refuses("fortify exec --publish $PORT true", "Address already in use");
}

Test(relay, servers_inside_keep_every_port_of_loopback)
{
	prints(EXEC "--allow-host good.test clients.py reach_own_server good.test 443", "own");
}

Test(relay, half_closes_and_resets_arrive_while_other_connections_stall)
{
	start_server();
	prints(RELAYED "clients.py half_close_and_reset $PORT", "5000000\nreset");
}

Test(relay, what_the_command_wrote_last_is_delivered)
{
	start_server();
	succeeds(RELAYED
		 "bash -c '{ printf c; head -c 3000000 /dev/zero; } >/dev/tcp/127.0.0.1/$PORT'");
	eventually("grep -x 3000000 $T/peer.log");
}

/* The command writes until every buffer on the way is full. */
Test(relay, what_cannot_be_delivered_is_said)
{
	succeeds(format("kill -STOP %d", start_server()));
	exits(RELAYED
	      "--env SLOWDOWN bash -c 'timeout $SLOWDOWN cat /dev/zero >/dev/tcp/127.0.0.1/$PORT; true'",
	      0, "last data for port", "is lost");
}

Test(relay, a_thousand_connections_lose_no_byte)
{
	start_server();
	prints(RELAYED "peer many 127.0.0.1 $PORT 1000", "1000");
}

Test(relay, too_many_connections_or_names_are_refused_in_words)
{
	start_server();
	exits("ulimit -n 228; " RELAYED "peer many 127.0.0.1 $PORT 60 | grep -x 50", 0,
	      "refused a connection: a sandbox may have 50 at once");
	exits(EXEC "--allow-host '*.test:1' clients.py look_up_names 4097 | tail -n1 | "
		   "grep -x 4095 >&2",
	      1, "4095\n", "refused a name: a sandbox may look up 4096");
}

Test(relay, it_is_confined_and_dies_with_the_launcher)
{
	pid_t launcher = background("sandbox", "exec fortify exec --host-port 1 sleep 999");
	const char *find = format("pgrep -P %d -x fortify-relay", launcher);

	eventually(format("grep -P 'Seccomp:\\t2' /proc/$(%s)/status", find));
	world_export("RELAY", succeeds(find));
	prints("awk '/NoNewPrivs|CapPrm/ {print $2}' /proc/$RELAY/status", "0000000000000000\n1");
	succeeds(format("kill -9 %d", launcher));
	eventually("! grep -P 'State:\\t[^Z]' /proc/$RELAY/status");
}

Test(relay, its_death_is_reported)
{
	pid_t launcher = background("sandbox", "exec fortify exec --host-port 1 sleep 999");

	eventually(format("pgrep -P $(pgrep -d, -P %1$d) -x sleep && "
			  "kill -9 $(pgrep -P %1$d -x fortify-relay)",
			  launcher));
	eventually("grep 'has died; the command has lost its network' $T/sandbox.log");
}
