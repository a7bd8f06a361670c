/*
 * Without namespaces the relay is an HTTP proxy, which is how it learns where a client wants to go.
 * From there on, a connection is judged and carried as any other.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "proxy/network/state.h"

struct caller {
	struct net *net;
	struct event event;
};

static void reply(int client, const char *status)
{
	AUTO_ARENA struct arena arena = {0};
	const char *head = arena_format(&arena, "HTTP/1.1 %s\r\n\r\n", status);

	send(client, head, strlen(head), MSG_NOSIGNAL);
}

/* NULL, with a report, unless the rules allow the PLACE, which is a host or an address. */
static struct target *allowed_target(struct net *net, const struct host_rule *place, int port)
{
	AUTO_ARENA struct arena arena = {0};
	const struct destination destination =
		place->kind == HOST_NAME
			? (struct destination){.name = place->name}
			: (struct destination){.ip = place->range.start,
					       .class = ip_class(&place->range.start)};
	const struct ruling ruling = hosts_judge(&net->rules, &destination, port);
	const struct host_rule *denial = NULL;

	if (ruling.allows)
		return targets_take(net, destination);

	const bool is_for_every_port =
		hosts_is_web_port(port) &&
		hosts_open_ports(&arena, &net->rules, &destination, &denial).count == 0;

	targets_refuse(net, &destination, is_for_every_port ? 0 : port, ruling.denial, NULL);
	return NULL;
}

static const struct listener *listener_for(struct target *target, int port, bool is_plain)
{
	struct net *net = target->net;

	LIST_EACH(known, target->fronts)
		if ((*known)->port == port && (*known)->is_plain == is_plain)
			return *known;

	struct listener *listener = arena_alloc(&net->arena, sizeof(*listener));

	*listener =
		(struct listener){.net = net, .target = target, .port = port, .is_plain = is_plain};
	LIST_ADD(&net->arena, target->fronts, listener);
	return listener;
}

/* HEAD is still unread. That of a plain request is left to forward.c. */
static void admit(struct net *net, int client, char *head)
{
	AUTO_ARENA struct arena arena = {0};
	const char *word = head + strcspn(head, " ");
	const char *url = text_after(word, " http://");
	const char *start = url ? url : text_after(head, "CONNECT ");
	struct host_rule place;
	struct error ignored;
	const bool is_understood =
		start &&
		host_rule_parse(arena_copy(&arena, start, strcspn(start, "/ ")), &place,
				&ignored) == 0 &&
		(place.kind == HOST_NAME || (place.kind == HOST_RANGE && place.range.bits == 128));
	const int port = is_understood && place.port ? place.port : 80;
	struct target *target = is_understood ? allowed_target(net, &place, port) : NULL;

	if (!target || !url)
		recv(client, head, strlen(head), 0);
	if (!target) {
		reply(client, is_understood ? "403 Refused by fortify" : "400 Bad Request");
		close(client);
		return;
	}
	if (!url)
		reply(client, "200 OK");
	net_admit(listener_for(target, port, url != NULL), client);
}

static void on_bytes(evutil_socket_t client, short events, void *argument)
{
	static char head[LONGEST_HEAD + 1];
	struct caller *caller = argument;
	struct net *net = caller->net;
	const ssize_t size = recv(client, head, LONGEST_HEAD, MSG_PEEK);

	head[size > 0 ? size : 0] = '\0';

	char *end = strstr(head, "\r\n\r\n");

	if (!end && !(events & EV_CLOSED) &&
	    (size < 0 ? errno == EAGAIN : size > 0 && size < LONGEST_HEAD))
		return;
	event_del(&caller->event);
	free(caller);
	if (!end) {
		close(client);
		return;
	}
	end[strlen("\r\n\r\n")] = '\0';
	admit(net, client, head);
}

void front_take(struct net *net, int client)
{
	struct caller *caller = malloc(sizeof(*caller));

	if (!caller) {
		close(client);
		return;
	}
	caller->net = net;
	event_assign(&caller->event, net->base, client, EV_READ | EV_CLOSED | EV_ET | EV_PERSIST,
		     on_bytes, caller);
	event_add(&caller->event, NULL);
}
