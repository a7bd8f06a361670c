/*
 * Makes a destination reachable inside just before it is dialled: a name when it is looked up, and
 * an address when the first packet for it is seen.
 */
#include <errno.h>
#include <event2/dns.h>
#include <event2/dns_struct.h>
#include <search.h>
#include <string.h>

#include "policy/remedy.h"
#include "proxy/network/state.h"
#include "proxy/network/syn.h"

enum {
	ANSWER_SECONDS = 60,
	MOST_ASKED_PORTS = 16,
};

static int compare_targets(const void *left_target, const void *right_target)
{
	const struct destination *left = &((const struct target *)left_target)->destination;
	const struct destination *right = &((const struct target *)right_target)->destination;

	if (left->name && right->name)
		return strcmp(left->name, right->name);
	if (left->name || right->name)
		return left->name ? -1 : 1;
	return memcmp(&left->ip, &right->ip, sizeof(left->ip));
}

static struct target *find(struct net *net, struct destination destination)
{
	struct target **found = tfind(&(struct target){.destination = destination},
				      &net->target_index, compare_targets);

	return found ? *found : NULL;
}

static struct target *add(struct net *net, struct destination destination, struct ip inside)
{
	struct target *target = arena_alloc(&net->arena, sizeof(*target));

	*target = (struct target){.net = net, .destination = destination, .inside = inside};
	tsearch(target, &net->target_index, compare_targets);
	LIST_ADD(&net->arena, net->targets, target);
	return target;
}

struct target *targets_take(struct net *net, struct destination destination)
{
	struct target *target = find(net, destination);

	if (target)
		return target;
	if (net->targets.count == MOST_NAMES) {
		net_notice(net, "refused a host: a sandbox may reach %d", MOST_NAMES);
		return NULL;
	}
	if (destination.name)
		destination.name = arena_text(&net->arena, destination.name);
	return add(net, destination, destination.ip);
}

void targets_refuse(struct net *net, const struct destination *destination, int port,
		    const struct host_rule *denial, const char *via)
{
	AUTO_ARENA struct arena arena = {0};
	const char *subject = hosts_describe(&arena, destination, port);
	const char *rule = denial ? denial->origin : "not allowed";

	if (via)
		rule = arena_format(&arena, "it resolves to %s: %s", subject,
				    denial ? rule : destination->class);
	else if (!denial && destination->class)
		rule = arena_format(&arena, "not allowed, and %s", destination->class);
	records_refusal(net, via ? via : destination->name,
			destination->name ? NULL : &destination->ip, port, rule);

	struct refusal refusal = refusal_with(
		REFUSAL_NET,
		via ? hosts_describe(&arena, &(struct destination){.name = via}, port) : subject,
		rule,
		denial ? remedy_advising("leave that rule out")
		       : remedy_adding(OPTION_ALLOW_HOST, subject));

	refusal.tells_of_host = via != NULL;
	refusal_send(&net->refusals, refusal);
}

static void open_port(struct target *target, int port)
{
	AUTO_ARENA struct arena arena = {0};
	struct net *net = target->net;

	if (ports_have(&target->ports, port))
		return;

	int fd = net_ask_agent(net, AGENT_LISTEN, (struct ip_range){.start = target->inside}, port);

	if (fd == -EADDRINUSE)
		net_notice(
			net,
			"%s cannot be reached while a server inside has that port on every address",
			hosts_describe(&arena, &target->destination, port));
	else if (fd < 0 && !net->is_ending)
		net_notice(net, "%s cannot be reached: %s",
			   hosts_describe(&arena, &target->destination, port), strerror(-fd));
	if (fd < 0)
		return;
	net_listen(net, fd, (struct listener){.target = target, .port = port});
	LIST_ADD(&net->arena, target->ports, port);
}

static void open_ports(struct target *target)
{
	AUTO_ARENA struct arena arena = {0};
	const struct host_rule *denial = NULL;
	port_list ports =
		hosts_open_ports(&arena, &target->net->rules, &target->destination, &denial);

	LIST_EACH(port, ports)
		open_port(target, *port);
}

/* Once a host's address is local, only a port that has its listener already can wait. */
static void open_ports_to_ask(struct target *target, int dialled)
{
	const int ports[] = {80, 443, dialled};

	for (size_t i = 0; i < COUNT_OF(ports); i++)
		if (target->ports.count < MOST_ASKED_PORTS &&
		    ask_applies(target->net, &target->destination, ports[i]))
			open_port(target, ports[i]);
}

static struct ip address_of_name(const struct net *net, size_t number)
{
	struct ip ip = net->plan->range.start;

	/* Some programs take an address that ends in 0 or 255 for a network's. */
	ip.bytes[14] += (uint8_t)(1 + number / 128);
	ip.bytes[15] = (uint8_t)(1 + number % 128);
	return ip;
}

/* A look-up does not tell the port, which a question needs. */
static struct target *add_name(struct net *net, const char *name)
{
	struct target *target =
		add(net, (struct destination){.name = arena_text(&net->arena, name)},
		    address_of_name(net, net->name_count++));

	target->is_held =
		net->plan->ask_ms &&
		net_ask_agent(net, AGENT_HOLD,
			      (struct ip_range){.start = target->inside, .bits = 128}, 0) == 0;
	return target;
}

/* Returns a DNS error code. */
static int answer(struct net *net, struct evdns_server_request *request,
		  const struct evdns_server_question *question)
{
	AUTO_ARENA struct arena arena = {0};
	char name[HOST_LONGEST_NAME + 1];
	struct destination destination = {.name = name};
	const struct host_rule *denial = NULL;

	if (question->type == EVDNS_TYPE_PTR || !*question->name)
		return DNS_ERR_NOTEXIST;
	if (!host_normalize(question->name, name)) {
		records_refusal(net, question->name, NULL, 0, "not a host name");
		refusal_send(&net->refusals,
			     refusal_of(REFUSAL_NET, question->name, "not a host name", ""));
		return DNS_ERR_NOTEXIST;
	}

	struct target *target = find(net, destination);
	/* Half of the addresses are kept for names that have a rule. */
	const bool may_ask =
		ask_applies(net, &destination, -1) && (target || net->name_count < MOST_NAMES / 2);

	if (hosts_open_ports(&arena, &net->rules, &destination, &denial).count == 0 && !may_ask) {
		targets_refuse(net, &destination, 0, denial, NULL);
		/* As where no server can be reached. */
		return net->only_observes ? DNS_ERR_SERVERFAILED : DNS_ERR_NOTEXIST;
	}
	if (question->type != EVDNS_TYPE_A)
		return DNS_ERR_NONE;
	if (!target && net->name_count == MOST_NAMES) {
		records_refusal(net, name, NULL, 0, "too many names");
		net_notice(net, "refused a name: a sandbox may look up %d", MOST_NAMES);
		return DNS_ERR_NOTEXIST;
	}
	if (!target)
		target = add_name(net, name);
	open_ports(target);
	evdns_server_request_add_a_reply(request, question->name, 1, target->inside.bytes + 12,
					 ANSWER_SECONDS);
	return DNS_ERR_NONE;
}

static void on_question(struct evdns_server_request *request, void *net)
{
	/* The C library passes over an empty answer that is not authoritative. */
	evdns_server_request_set_flags(request, EVDNS_FLAGS_AA);
	evdns_server_request_respond(request, answer(net, request, request->questions[0]));
}

void targets_answer_names(struct net *net, int socket)
{
	evdns_add_server_port_with_base(net->base, socket, 0, on_question, net);
}

static bool is_within(const struct ip_range *inner, struct ip_range outer)
{
	return inner->bits >= outer.bits && ip_in_range(&inner->start, &outer);
}

static bool is_sandboxs_own(const struct net *net, const struct ip_range *range)
{
	return is_within(range, ip_range_of("127.0.0.0/8")) ||
	       is_within(range, ip_range_of("::1")) || is_within(range, net->plan->range);
}

static void route(struct net *net, enum agent_message type, const struct host_rule *rule)
{
	if (!rule->denies && rule->kind == HOST_ANY) {
		net_ask_agent(net, type, ip_range_of("0.0.0.0/0"), 0);
		net_ask_agent(net, type, ip_range_of("::/0"), 0);
	} else if (!rule->denies && rule->kind == HOST_RANGE &&
		   !is_sandboxs_own(net, &rule->range)) {
		net_ask_agent(net, type, rule->range, 0);
	}
}

void targets_apply(struct net *net, const struct host_rule *rule)
{
	LIST_ADD(&net->arena, net->held, *rule);
	route(net, net->is_full ? AGENT_ROUTE : AGENT_HOLD, rule);
	LIST_EACH(target, net->targets)
		if (hosts_match(rule, &(*target)->destination))
			open_ports(*target);
}

void targets_hold_all(struct net *net)
{
	targets_apply(net, &(struct host_rule){.kind = HOST_ANY});
}

static bool is_held(const struct net *net, const struct destination *destination)
{
	LIST_EACH(rule, net->held)
		if (!rule->denies && (rule->kind == HOST_ANY || hosts_match(rule, destination)))
			return true;
	return false;
}

static struct target *release(struct net *net, struct destination destination)
{
	if (net->targets.count - net->name_count < MOST_ADDRESSES) {
		struct target *target = add(net, destination, destination.ip);

		open_ports(target);
		return target;
	}
	net_notice(net, "refused an address: a sandbox may dial %d", MOST_ADDRESSES);
	return NULL;
}

bool targets_observe(struct net *net, int observer)
{
	struct syn syn = {0};

	if (!syn_receive(observer, &syn))
		return false;

	const struct ip_range address = {.start = syn.to, .bits = 128};
	const int port = syn.segment[2] << 8 | syn.segment[3];
	struct destination destination = {.ip = syn.to, .class = ip_class(&syn.to)};
	struct target *target = find(net, destination);
	bool was_held = false;

	if (is_sandboxs_own(net, &address)) {
		LIST_EACH(named, net->targets)
			if (memcmp(&(*named)->inside, &syn.to, sizeof(syn.to)) == 0)
				target = *named;
		if (!target)
			return true;
		destination = target->destination;
		was_held = target->is_held;
		target->is_held = false;
	} else if (!target && !net->is_full && is_held(net, &destination)) {
		was_held = true;
		target = release(net, destination);
		net->is_full = !target;
		if (net->is_full)
			LIST_EACH(rule, net->held)
				route(net, AGENT_ROUTE, rule);
	}

	const bool has_listener = target && ports_have(&target->ports, port);

	if (target)
		open_ports_to_ask(target, port);
	/* It is judged when it comes back. */
	if (was_held) {
		net_ask_agent(net, AGENT_ROUTE, address, 0);
		syn_send_again(observer, &syn);
		return true;
	}

	struct ruling ruling = hosts_judge(&net->rules, &destination, port);

	if (!ruling.allows && !has_listener)
		targets_refuse(net, &destination, port, ruling.denial, NULL);
	else if (!has_listener)
		records_refusal(net, destination.name, destination.name ? NULL : &destination.ip,
				port, target ? "its port is in use inside" : "too many addresses");
	return true;
}
