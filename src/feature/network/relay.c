#include "feature/network/relay.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/signals.h"
#include "base/socket.h"
#include "feature/landlock/landlock.h"
#include "feature/network/log.h"
#include "feature/network/network.h"
#include "feature/ssh/ssh.h"
#include "ns/helper_link.h"
#include "proxy/network/agent.h"
#include "proxy/network/protocol.h"
#include "proxy/network/relay.h"
#include "proxy/network/resolver.h"
#include "run/helper.h"

#define NAME "the network relay"

enum {
	LOOK_FOR_SIGNALS_MS = 100,
	HURRIED_PATIENCE_MS = 5000, /* The relay gives up on a silent peer before that. */
};

/* Returns the listener. */
static int take_port(const struct published_port *port, struct error *err)
{
	const struct ip loopback = ip_range_of("127.0.0.1").start;
	const int fd = ip_bind(&loopback, port->outside, SOCK_STREAM);

	if (fd >= 0)
		return fd;
	error_errno(err, "%s: cannot listen on the host's 127.0.0.1:%d", port->origin,
		    port->outside);
	return error_remedy(err, "choose another port of the host: --publish HOSTPORT:%d",
			    port->inside);
}

static void code_agents_plan(struct codec *codec, void *value)
{
	struct relay_plan *relay = value;

	codec_flag(codec, &relay->only_observes);
	CODE_LIST(codec, relay->host_ports);
	CODE(codec, relay->range);
}

static int open_agent(struct helper_order *order, int relay, struct error *err)
{
	static struct routes routes;

	order->state = &routes;
	return agent_open(&order->spec.ids, order->own, order->fd, relay, &routes, err);
}

static int serve_as_agent(struct helper_order *order, int relay, struct error *err)
{
	agent_serve(order->state, order->fd, relay);
	return 0;
}

const struct inner_helper network_agent = {.role = ROLE_NETWORK_AGENT,
					   .is_linked = true,
					   .own_size = sizeof(struct relay_plan),
					   .code_own = code_agents_plan,
					   .enter = open_agent,
					   .serve = serve_as_agent};

struct relay_start {
	const struct relay_run *network;
	int agent, resolver;
	struct net *net;
};

static int open_relay(void *self, int launcher, struct error *err)
{
	struct relay_start *start = self;

	return net_open(relay_plan(start->network->plan), launcher, start->agent, start->resolver,
			start->network->published.items, &start->net, err);
}

static int serve_as_relay(void *self, int launcher, struct error *err)
{
	return net_serve(((struct relay_start *)self)->net, err);
}

static void close_published(struct relay_run *network)
{
	LIST_EACH(fd, network->published)
		fd_close(fd);
}

/* Starts the relay, its agent and its resolver. LINK is the agent's socket to init, or -1
 * for no agent. */
static int start_relay(struct relay_run *network, int link, struct error *err)
{
	const struct helper_order order =
		helper_order_for(&network_agent, network->plan, relay_plan(network->plan));
	AUTO_CLOSE int agent = -1;
	AUTO_CLOSE int resolver = -1;
	LIST(int) kept = {0};

	if (link >= 0)
		TRY(inner_helper_start(network->sandbox, &order, link, &agent, err));
	TRY(helper_start(&(struct helper_job){.role = ROLE_RESOLVER,
					      .serve = resolver_serve,
					      .group = &network->helpers},
			 &resolver, err));
	LIST_EACH(fd, network->published)
		LIST_ADD(&network->arena, kept, *fd);
	LIST_EACH(host, relay_plan(network->plan)->gateway_hosts)
		for (size_t i = 0; i < COUNT_OF(host->channels); i++)
			LIST_ADD(&network->arena, kept, host->channels[i].own_end);
	LIST_ADD(&network->arena, kept, agent);
	LIST_ADD(&network->arena, kept, resolver);

	struct relay_start start = {.network = network, .agent = agent, .resolver = resolver};

	network->pid = helper_start(&(struct helper_job){.role = ROLE_RELAY,
							 .enter = open_relay,
							 .serve = serve_as_relay,
							 .argument = &start,
							 .kept = kept.items,
							 .kept_count = kept.count,
							 .group = &network->helpers},
				    &network->socket, err);
	close_published(network);
	return network->pid < 0 ? network->pid : 0;
}

static int start_as_proxy(struct launcher *launcher, struct error *err)
{
	struct relay_run *network = relay_run_to_fill(launcher);
	const struct relay_plan *relay = relay_plan(launcher->plan);
	AUTO_CLOSE int fd =
		loopback_socket(landlock_key(launcher), AF_INET, SOCK_STREAM | SOCK_NONBLOCK);
	union ip_endpoint place;
	const socklen_t size = ip_to_endpoint(&relay->front, relay->front_port, &place);

	if (fd < 0 || bind(fd, &place.any, size) < 0 || listen(fd, SOMAXCONN) < 0) {
		error_errno(err, "%s: cannot open the sandbox's proxy",
			    launcher->plan->origins.network);
		return error_remedy(err, "%s",
				    err->code == ENOPROTOOPT
					    ? "use a kernel with CONFIG_TCP_MD5SIG, or --net"
					    : "try again");
	}
	LIST_ADD(&network->arena, network->published, fd_take(&fd));
	return start_relay(network, -1, err);
}

int network_prepare(struct launcher *launcher, struct error *err)
{
	struct relay_run *network = relay_run_to_fill(launcher);
	const struct plan *plan = launcher->plan;

	*network = (struct relay_run){.launch = launcher->launch,
				      .report = launcher->report,
				      .plan = plan,
				      .sandbox = &launcher->sandbox,
				      .namespace = -1,
				      .link = -1,
				      .socket = -1};
	LIST_EACH(port, relay_plan(plan)->host_ports)
		LIST_ADD(&network->arena, network->host_ports, *port);
	LIST_EACH(port, relay_plan(plan)->published) {
		const int fd = take_port(port, err);

		TRY(fd);
		LIST_ADD(&network->arena, network->published, fd);
	}
	return relay_plan(plan)->front_port ? start_as_proxy(launcher, err) : 0;
}

/* The launcher says to the agent what init would have said. */
static int start_late(struct relay_run *network, struct error *err)
{
	AUTO_CLOSE int agents_end = -1;

	helpers_kill(&network->helpers, network->pid);
	helpers_reap(&network->helpers);
	network->pid = 0;
	fd_close(&network->link);
	if (socket_pair(&network->link, &agents_end) < 0 ||
	    message_send_fd(network->link, LINK_NAMESPACE, 0, network->namespace) < 0 ||
	    message_send(network->link, LINK_JOIN, 0) < 0)
		return error_errno(err, "cannot start " NAME);
	return start_relay(network, agents_end, err);
}

/* An agent that was started late says on its link why it has given up. */
static int note_death(struct relay_run *network, struct error *err)
{
	struct error agents;

	if (network->link >= 0 && message_is_waiting(network->link) &&
	    message_expect(network->link, LINK_READY, NULL, &agents) < 0 && agents.code != EPIPE)
		*err = agents;
	else if (err->code == EPIPE)
		error_set(err, EPIPE, NAME " has died");
	else
		error_context(err, NAME);
	fd_close(&network->socket);
	network->changes_awaited = network->opening_port = 0;
	network->failure = *err;
	return -err->code;
}

static void note_change(struct relay_run *network, int error)
{
	if (error && network->opening_port) {
		error_set(&network->failure, error, "cannot listen on port %d inside: %s",
			  network->opening_port, strerror(error));
		ports_remove(&network->host_ports, network->opening_port);
	} else if (error) {
		error_set(&network->failure, error,
			  "cannot set the routes of the network rules up: %s", strerror(error));
	}
	if (network->changes_awaited > 0 && --network->changes_awaited == 0)
		network->opening_port = 0;
}

static int hear(struct relay_run *network, struct error *err)
{
	struct message message;

	if (message_receive(network->socket, messages_from_relay,
			    network->has_started ? PHASE_RELAYING : PHASE_OPENING, &message,
			    err) < 0)
		return note_death(network, err);
	if (message.type == RELAY_STARTED) {
		network->has_started = true;
		fd_close(&network->namespace);
		fd_close(&network->link);
	}
	if (message.type == RELAY_CHANGED)
		note_change(network, message.value);
	if (message.type == RELAY_QUESTION || message.type == RELAY_SETTLED)
		questions_hear(&network->questions, network->report, network->plan, &message);
	if (message.type == RELAY_RECORD)
		network_log_record(network->launch, &message);
	if (message.type == RELAY_REFUSAL)
		report_refusal(network->report,
			       ssh_hint(ssh_plan(network->plan), refusal_from(&message)));
	return 0;
}

/* For before and after the loop. A DEADLINE of 0 is none. */
static int await_and_hear(struct relay_run *network, int64_t deadline, struct error *err)
{
	struct pollfd polled = {.fd = network->socket, .events = POLLIN};

	while (!deadline || clock_until(deadline) > 0) {
		if (poll(&polled, 1, LOOK_FOR_SIGNALS_MS) > 0)
			return hear(network, err);
		if (signals_ask_to_end())
			break;
	}
	return error_set(err, ETIMEDOUT, NAME " does not answer");
}

int network_hear(struct launcher *launcher, struct message *message, struct error *err)
{
	struct relay_run *network = relay_run_to_fill(launcher);

	if (message->type == INIT_NETWORK_AGENT)
		return start_relay(network, message->fd, err);
	if (message->type == INIT_NETWORK)
		fd_replace(&network->namespace, fd_take(&message->fd));
	/* The command must not start before the first rules hold. */
	while (message->type == INIT_BUILT && relay_plan(network->plan)->waits &&
	       !network->has_started)
		TRY(await_and_hear(network, 0, err));
	return 0;
}

/* Afterwards one message can be sent without waiting. */
static int make_ready(struct relay_run *network, struct error *err)
{
	if (network->socket < 0 && network->namespace >= 0)
		TRY(start_late(network, err));
	if (network->socket < 0)
		return error_set(err, EPIPE,
				 network->pid > 0 ? NAME " has died"
						  : "the sandbox has no network relay");
	if (poll(&(struct pollfd){.fd = network->socket, .events = POLLOUT}, 1, 0) <= 0)
		return error_set(err, EAGAIN, NAME " does not answer");
	return 0;
}

static int await_change(struct relay_run *network, int sent, struct error *err)
{
	if (sent < 0)
		return error_errno(err, "cannot reach " NAME);
	network->changes_awaited++;
	return 0;
}

static int send_port(struct relay_run *network, enum relay_message type, int port, int fd,
		     struct error *err)
{
	TRY(make_ready(network, err));
	return await_change(network, message_send_fd(network->socket, type, port, fd), err);
}

static int send_rule(struct relay_run *network, enum relay_message type,
		     const struct host_rule *rule, struct error *err)
{
	TRY(make_ready(network, err));
	return await_change(network,
			    message_send_data(network->socket, type, 0, rule, sizeof(*rule)), err);
}

int network_publish(struct launcher *launcher, const struct published_port *port, struct error *err)
{
	struct relay_run *network = relay_run_to_fill(launcher);

	TRY(plan_check_published(port, &network->host_ports, err));

	AUTO_CLOSE int listener = take_port(port, err);

	TRY(listener);
	if (!ports_have(&network->once_published, port->inside))
		LIST_ADD(&network->launch->facts.arena, network->once_published, port->inside);
	return send_port(network, RELAY_PUBLISH, port->inside, listener, err);
}

bool network_has_carried(const struct launcher *launcher, int port)
{
	POLICY_EACH(setting, &launcher->grants.policy, OPTION_HOST_PORT)
		if (setting->number >> 16 == port)
			return true;
	LIST_EACH(published, relay_plan(launcher->plan)->published)
		if (published->inside == port)
			return true;
	return ports_have(&relay_run(launcher)->once_published, port);
}

int network_withdraw(struct launcher *launcher, int outside, struct error *err)
{
	return send_port(relay_run_to_fill(launcher), RELAY_WITHDRAW, outside, -1, err);
}

int network_allow(struct relay_run *network, const struct host_rule *rule, struct error *err)
{
	return send_rule(network, RELAY_ALLOW, rule, err);
}

int network_revoke(struct relay_run *network, const struct host_rule *rule, struct error *err)
{
	return send_rule(network, RELAY_REVOKE, rule, err);
}

int network_open_host_port(struct relay_run *network, int port, struct error *err)
{
	TRY(send_port(network, RELAY_OPEN_HOST_PORT, port, -1, err));
	LIST_ADD(&network->arena, network->host_ports, port);
	network->opening_port = port;
	return 0;
}

int network_close_host_port(struct relay_run *network, int port, struct error *err)
{
	TRY(send_port(network, RELAY_CLOSE_HOST_PORT, port, -1, err));
	ports_remove(&network->host_ports, port);
	return 0;
}

int network_decline(struct launcher *launcher, int question, struct error *err)
{
	struct relay_run *network = relay_run_to_fill(launcher);

	if (!relay_plan(launcher->plan)->ask_ms)
		return 0;
	TRY(make_ready(network, err));
	if (message_send(network->socket, RELAY_DECLINE, question) < 0)
		return error_errno(err, "cannot reach " NAME);
	return 0;
}

static int attend(void *self, struct error *err)
{
	struct relay_run *network = self;
	AUTO_ARENA struct arena arena = {0};

	if (hear(network, err) < 0)
		report_say(network->report, RUN_WARNING,
			   arena_format(&arena, "%s; the command has %s network", err->text,
					network->namespace >= 0 ? "no" : "lost its"));
	return 0;
}

void network_watch(struct launcher *launcher, struct loop *loop)
{
	struct relay_run *network = relay_run_to_fill(launcher);

	loop_watch(loop, network->socket, POLLIN, attend, network);
}

bool network_has_granted_host(const struct launcher *launcher)
{
	return relay_run(launcher)->has_granted_host;
}

void network_finish(struct launcher *launcher)
{
	struct relay_run *network = relay_run_to_fill(launcher);
	const int64_t deadline =
		launcher->job.is_hurried ? clock_milliseconds() + HURRIED_PATIENCE_MS : 0;
	struct error ignored;

	close_published(network);
	fd_close(&network->namespace);
	fd_close(&network->link);
	if (shutdown(network->socket, SHUT_WR) == 0)
		while (await_and_hear(network, deadline, &ignored) == 0)
			;
	if (network->socket >= 0 && deadline && clock_until(deadline) == 0)
		report_say(network->report, RUN_WARNING,
			   NAME " had not delivered all that the command sent, and was ended");
	fd_close(&network->socket);
	helpers_end(&network->helpers);
	arena_free(&network->questions.arena);
	arena_free(&network->arena);
}
