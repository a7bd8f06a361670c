/* Only the kernel's own words are read here: its lists of sockets, and the resets that it makes. */
#include <linux/netlink.h>
#include <netinet/tcp.h>
#include <string.h>

#include "base/fd.h"
#include "base/listeners.h"
#include "feature/hints/hints.h"
#include "feature/network/network.h"
#include "feature/refusals/refusals.h"
#include "policy/remedy.h"

enum {
	MOST_REFUSED = 100, /* Beyond that many ports, it is a scan. */
	MOST_SERVERS = 5,
	FIRST_EPHEMERAL = 32768, /* A server that has let the kernel choose expects no one. */
	RESETS_PER_TURN = 64,
};

struct ports_run {
	int sockets[LOOPBACK_VIEW_COUNT]; /* 0 where there is none. */
	struct arena arena;
	port_list refused;
	port_list listening; /* At the last tick. */
	port_list named;     /* The servers that have had their line. */
};

DECLARE_PART(launcher, ports_run);

static port_list list_listening(struct arena *arena, int diag)
{
	const struct ip localhost[] = {ip_range_of("127.0.0.1").start, ip_range_of("::1").start};
	tcp_listener_list listeners = {0};
	port_list ports = {0};

	if (diag > 0)
		listeners_list(arena, diag, &listeners);
	LIST_EACH(listener, listeners)
		if (listener_takes(listener, &localhost[0]) ||
		    listener_takes(listener, &localhost[1]))
			LIST_ADD(arena, ports, listener->port);
	return ports;
}

/* A client may have tried ::1 before it reached a server inside at 127.0.0.1. */
static void judge_refused(struct launcher *launcher, int port)
{
	AUTO_ARENA struct arena arena = {0};
	AUTO_CLOSE int host = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
	const port_list outside = list_listening(&arena, host);
	const port_list inside =
		list_listening(&arena, ports_run(launcher)->sockets[LOOPBACK_SERVERS]);

	if (!ports_have(&outside, port) || ports_have(&inside, port) ||
	    network_has_carried(launcher, port))
		return;

	struct refusal refusal =
		refusal_with(REFUSAL_NET, arena_format(&arena, "localhost:%d", port),
			     "that server is the host's, and the sandbox has its own loopback",
			     remedy_adding(OPTION_HOST_PORT, arena_format(&arena, "%d", port)));

	refusal.tells_of_host = true;
	report_refusal(launcher->report, refusal);
}

/* A raw socket of IPv6 is shown no IP header. A reset comes from the port that was refused. */
static bool take_reset(struct launcher *launcher, int observer)
{
	struct ports_run *run = ports_run_to_fill(launcher);
	uint8_t packet[64] = {0};
	union ip_endpoint from = {0};
	struct ip ip;

	if (observer <= 0 || recvfrom(observer, packet, sizeof(packet), MSG_DONTWAIT, &from.any,
				      &(socklen_t){sizeof(from)}) < 0)
		return false;

	const uint8_t *segment =
		packet + (from.any.sa_family == AF_INET ? (packet[0] & 15) * 4 : 0);
	const int port = segment[0] << 8 | segment[1];

	ip_from_endpoint(&from.any, &ip);
	if (ip_is_loopback(&ip) && run->refused.count < MOST_REFUSED &&
	    !ports_have(&run->refused, port)) {
		LIST_ADD(&run->arena, run->refused, port);
		judge_refused(launcher, port);
	}
	return true;
}

static int take_resets(void *launcher, struct error *err)
{
	for (int view = LOOPBACK_RESETS_4; view <= LOOPBACK_RESETS_6; view++)
		for (int i = 0; i < RESETS_PER_TURN; i++)
			if (!take_reset(launcher, ports_run(launcher)->sockets[view]))
				break;
	return 0;
}

static void name_server(struct launcher *launcher, int port)
{
	AUTO_ARENA struct arena arena = {0};
	const struct plan *plan = launcher->plan;
	const char *what = arena_format(
		&arena, "a server listens on port %d, which the host cannot reach", port);
	const struct remedy remedy =
		remedy_adding(OPTION_PUBLISH, arena_format(&arena, "%d", port));
	const char *advice =
		relay_plan(plan)->takes_grants
			? arena_format(&arena, "type: fortify grant %s %s",
				       text_quote(&arena, plan->name ? plan->name : plan->id),
				       remedy_flag(&arena, &remedy))
			: remedy_describe(&arena, &remedy);

	report_say(launcher->report, RUN_HINT, arena_format(&arena, "%s; %s", what, advice));
	refusals_tell_command(launcher, what, &remedy);
}

void ports_plan(struct planner *planner)
{
	planner->plan->spec.shows_loopback = !planner->plan->spec.host_network;
}

void ports_hear(struct launcher *launcher, struct message *message)
{
	if (message->type == INIT_LOOPBACK && message->value >= 0 &&
	    message->value < LOOPBACK_VIEW_COUNT)
		ports_run_to_fill(launcher)->sockets[message->value] = fd_take(&message->fd);
}

void ports_watch(struct launcher *launcher, struct loop *loop)
{
	const struct ports_run *run = ports_run(launcher);

	for (int view = LOOPBACK_RESETS_4; view <= LOOPBACK_RESETS_6; view++)
		if (run->sockets[view] && run->refused.count < MOST_REFUSED)
			loop_watch(loop, run->sockets[view], POLLIN, take_resets, launcher);
}

/* A test's server is mostly gone by the next tick. */
void ports_tick(struct launcher *launcher)
{
	AUTO_ARENA struct arena arena = {0};
	struct ports_run *run = ports_run_to_fill(launcher);
	const port_list now = list_listening(
		&arena, run->named.count < MOST_SERVERS ? run->sockets[LOOPBACK_SERVERS] : 0);

	LIST_EACH(port, now)
		if (*port < FIRST_EPHEMERAL && run->named.count < MOST_SERVERS &&
		    ports_have(&run->listening, *port) && !ports_have(&run->named, *port) &&
		    !network_has_carried(launcher, *port)) {
			LIST_ADD(&run->arena, run->named, *port);
			name_server(launcher, *port);
		}
	run->listening.count = 0;
	LIST_EACH(port, now)
		if (*port < FIRST_EPHEMERAL && run->listening.count < MOST_REFUSED)
			LIST_ADD(&run->arena, run->listening, *port);
}

void ports_finish(struct launcher *launcher)
{
	struct ports_run *run = ports_run_to_fill(launcher);

	take_resets(launcher, NULL);
	for (int view = 0; view < LOOPBACK_VIEW_COUNT; view++)
		fd_close_if_set(&run->sockets[view]);
	arena_free(&run->arena);
}
