#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/process.h"
#include "proxy/network/state.h"

enum {
	/* The listeners' share of the descriptors, the pipes' and the rest. */
	RESERVED_FDS = 2 * MOST_PIPES + 64,
};

/* At the end, how long a server may take nothing before what is left for it is dropped. */
static const struct timeval last_patience = {.tv_sec = 2};

void net_notice(struct net *net, const char *format, ...)
{
	char text[sizeof(((struct refusal *)NULL)->subject)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	refusal_send(&net->refusals, refusal_of(REFUSAL_NOTICE, text, "", ""));
}

int net_ask_agent(struct net *net, enum agent_message type, struct ip_range range, int port)
{
	struct message answer;
	struct error ignored;

	if (message_send_data(net->agent, type, port, &range, sizeof(range)) < 0)
		return -errno;
	TRY(message_receive(net->agent, messages_from_agent, PHASE_RELAYING, &answer, &ignored));
	return answer.value ? -answer.value : MAX(answer.fd, 0);
}

static void accept_again(evutil_socket_t unused, short events, void *argument)
{
	struct listener *listener = argument;

	if (!listener->is_closed)
		event_add(&listener->event, NULL);
}

void net_admit(const struct listener *listener, int client)
{
	if (listener->is_front)
		front_take(listener->net, client);
	else if (!ask_takes(listener, client) && !gateway_takes(listener, client))
		dial_start(listener, client);
}

static bool accept_one(struct listener *listener)
{
	int client =
		accept4(event_get_fd(&listener->event), NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

	if (client >= 0) {
		net_admit(listener, client);
	} else if (errno != EAGAIN && errno != ECONNABORTED) {
		net_notice(listener->net, "connections are waiting: %s", strerror(errno));
		event_del(&listener->event);
		event_base_once(listener->net->base, -1, EV_TIMEOUT, accept_again, listener,
				&(struct timeval){.tv_usec = 100000});
	}
	return client >= 0;
}

static void on_connection(evutil_socket_t fd, short events, void *listener)
{
	accept_one(listener);
}

void net_listen(struct net *net, int fd, struct listener listener)
{
	struct listener *kept = arena_alloc(&net->arena, sizeof(*kept));

	*kept = listener;
	kept->net = net;
	event_assign(&kept->event, net->base, fd, EV_READ | EV_PERSIST, on_connection, kept);
	if (event_add(&kept->event, NULL) < 0)
		net_notice(net, "cannot serve port %d: %s", kept->port, strerror(errno));
	LIST_ADD(&net->arena, net->listeners, kept);
}

static int port_of(int listener)
{
	union ip_endpoint endpoint = {0};
	struct ip ip;

	getsockname(listener, &endpoint.any, &(socklen_t){sizeof(endpoint)});
	return ip_from_endpoint(&endpoint.any, &ip);
}

void net_publish(struct net *net, int fd, int inside)
{
	net_listen(net, fd,
		   (struct listener){.port = inside, .leads_inside = true, .outside = port_of(fd)});
}

static void on_packet(evutil_socket_t observer, short events, void *net)
{
	targets_observe(net, observer);
}

static void say_what_is_lost(const struct connection *connection)
{
	AUTO_ARENA struct arena arena = {0};
	const bool leads_inside = connection->listener->leads_inside;
	const int inside = leads_inside ? connection->server : connection->client;

	if (connection->flows[leads_inside].held || recv(inside, (char[1]){0}, 1, MSG_PEEK) > 0)
		net_notice(
			connection->net,
			"the command's last data for %s is lost: the other end took none for %d seconds",
			dial_describe(&arena, connection), (int)last_patience.tv_sec);
}

static void on_last_patience(evutil_socket_t unused, short events, void *argument)
{
	struct net *net = argument;

	if (net->has_moved) {
		net->has_moved = false;
		event_base_once(net->base, -1, EV_TIMEOUT, on_last_patience, net, &last_patience);
		return;
	}
	while (net->newest) {
		say_what_is_lost(net->newest);
		dial_end(net->newest, false);
	}
}

/* The command may have written its last words to a connection that is not even accepted yet. */
static void begin_end(struct net *net)
{
	net->is_ending = true;
	for (size_t i = 0; i < net->observer_count; i++)
		while (targets_observe(net, net->observers[i]))
			;
	LIST_EACH(listener, net->listeners) {
		while (!(*listener)->leads_inside && accept_one(*listener))
			;
		event_del(&(*listener)->event);
	}
	ask_end(net);
	for (struct connection *next = net->newest; next;) {
		struct connection *connection = next;

		next = connection->older;
		if (connection->flows[connection->listener->leads_inside].is_over)
			dial_end(connection, true);
	}
	net->has_moved = true;
	on_last_patience(-1, 0, net);
}

static void on_launcher(evutil_socket_t launcher, short events, void *argument)
{
	struct net *net = argument;
	struct message message;
	struct error ignored;

	if (message_receive(launcher, messages_to_relay, PHASE_RELAYING, &message, &ignored) < 0) {
		begin_end(net);
		return;
	}
	if (message.type == RELAY_DECLINE)
		ask_decline(net, message.value);
	else
		message_send(launcher, RELAY_CHANGED, -changes_make(net, &message));
	if (event_base_once(net->base, launcher, EV_READ, on_launcher, net, NULL) < 0)
		begin_end(net);
}

static void say_nothing(int severity, const char *text)
{
}

int net_open(const struct relay_plan *plan, int launcher, int agent, int resolver,
	     const int *published, struct net **opened, struct error *err)
{
	struct arena arena = {0};
	struct net *net = arena_alloc(&arena, sizeof(*net));
	size_t descriptors = process_raise_descriptor_limit();

	*net = (struct net){.arena = arena,
			    .plan = plan,
			    .refusals = {.socket = launcher, .type = RELAY_REFUSAL},
			    .agent = agent,
			    .resolver = resolver,
			    .only_observes = plan->only_observes,
			    .proxies = {{.net = net,
					 .destination = {.name = plan->tunnel.host},
					 .tunnel = &plan->tunnel},
					{.net = net,
					 .destination = {.name = plan->plain_tunnel.host},
					 .tunnel = &plan->plain_tunnel}}};
	net->most_connections =
		MIN((MAX(descriptors, RESERVED_FDS + 2) - RESERVED_FDS) / 2, MOST_CONNECTIONS);
	LIST_EACH(rule, plan->rules)
		LIST_ADD(&net->arena, net->rules, *rule);
	event_set_log_callback(say_nothing);
	net->base = event_base_new();
	if (!net->base)
		return error_errno(err, "cannot start its event loop");
	LIST_EACH(port, plan->published)
		net_publish(net, *published++, port->inside);
	if (plan->front_port)
		net_listen(net, *published,
			   (struct listener){.port = plan->front_port, .is_front = true});
	*opened = net;
	return 0;
}

static int take_first_sockets(struct net *net, struct error *err)
{
	for (;;) {
		struct message message;

		TRY(message_receive(net->agent, messages_from_agent, PHASE_OPENING, &message, err));
		if (message.type == AGENT_READY)
			return 0;
		if (message.type == AGENT_RESOLVER) {
			targets_answer_names(net, message.fd);
		} else if (message.type == AGENT_OBSERVER &&
			   net->observer_count < COUNT_OF(net->observers)) {
			net->observers[net->observer_count++] = message.fd;
			event_add(event_new(net->base, message.fd, EV_READ | EV_PERSIST, on_packet,
					    net),
				  NULL);
		} else {
			net_listen(net, message.fd, (struct listener){.port = port_of(message.fd)});
		}
	}
}

int net_serve(struct net *net, struct error *err)
{
	if (!net->plan->front_port) {
		TRY(take_first_sockets(net, err));
		LIST_EACH(rule, net->rules)
			targets_apply(net, rule);
	}
	if (net->plan->ask_ms)
		targets_hold_all(net);
	if (event_base_once(net->base, net->refusals.socket, EV_READ, on_launcher, net, NULL) < 0)
		return error_errno(err, "cannot listen to the launcher");
	message_send(net->refusals.socket, RELAY_STARTED, 0);
	while (!net->is_ending || net->newest)
		if (event_base_loop(net->base, EVLOOP_ONCE) < 0)
			return error_errno(err, "its event loop has failed");
	return 0;
}
