/* One server can answer for many hosts, so a client may name only those that it could dial. */
#include <string.h>

#include "base/text.h"
#include "policy/remedy.h"
#include "proxy/network/state.h"

/* Without the port, and the brackets around an IPv6 address. */
static const char *bare_host(struct arena *arena, const char *host)
{
	const char *colon = strrchr(host, ':');
	size_t length = colon && !colon[1 + strspn(colon + 1, TEXT_DIGITS)] ? (size_t)(colon - host)
									    : strlen(host);
	const size_t bracket = length > 1 && host[0] == '[' && host[length - 1] == ']';

	return arena_copy(arena, host + bracket, length - 2 * bracket);
}

/* If something speaks against it, this says which RULE, and the REMEDY. */
static bool is_refused(struct arena *arena, const struct net *net, const struct destination *named,
		       int port, const char **rule, struct remedy *remedy)
{
	const struct ruling ruling = hosts_judge(&net->rules, named, port);
	const struct gateway_host *opened = gateway_host_of(net, named->name, port);
	const char *host = hosts_describe(arena, named, 0);

	*rule = ruling.denial	? ruling.denial->origin
		: ruling.allows ? "its requests must pass --allow-http"
				: "not allowed";
	*remedy = ruling.denial ? remedy_advising("leave that rule out")
		  : ruling.allows
			  ? remedy_advising("connect to it by its own name")
			  : remedy_adding(OPTION_ALLOW_HOST, hosts_spell(arena, host, port));
	return ruling.denial || !ruling.allows || (opened && opened->rules.count > 0);
}

static bool allows(void *context, const char *sent)
{
	AUTO_ARENA struct arena arena = {0};
	struct connection *connection = context;
	const int port = connection->listener->port;
	const char *host = bare_host(&arena, sent);
	const char *rule = "not a host name";
	struct remedy remedy = {0};
	char name[HOST_LONGEST_NAME + 1];
	struct destination named = {0};
	const bool is_address = ip_parse(host, &named.ip);

	if (is_address)
		named.class = ip_class(&named.ip);
	else if (host_normalize(host, name))
		named.name = host = name;
	if (text_equal(named.name, connection->listener->target->destination.name))
		return true;
	/* At another port, the server may be a proxy that is asked for an allowed site. */
	if ((is_address || named.name) &&
	    ((port != 80 && !is_refused(&arena, connection->net, &named, 443, &rule, &remedy)) ||
	     !is_refused(&arena, connection->net, &named, port, &rule, &remedy)))
		return true;
	records_add(connection, OUTCOME_REFUSED,
		    arena_format(&arena, "it names %s: %s", host, rule));
	refusal_send(&connection->net->refusals,
		     refusal_with(REFUSAL_NET, host,
				  arena_format(&arena, "%s; named in a connection to %s", rule,
					       dial_describe(&arena, connection)),
				  remedy));
	return false;
}

uint64_t names_clear(struct connection *connection, const void *bytes, size_t size)
{
	AUTO_ARENA struct arena arena = {0};
	struct sniffer *sniffer = &connection->sniffer;

	sniffer->allows = allows;
	sniffer->context = connection;
	sniffer->expects_tls = connection->listener->port == 443;

	const uint64_t cleared = sniffer_feed(sniffer, bytes, size);

	if (cleared)
		gateway_note_strays(connection, bytes, size);
	if (sniffer->fault) {
		records_add(connection, OUTCOME_REFUSED, sniffer->fault);
		refusal_send(&connection->net->refusals,
			     refusal_of(REFUSAL_NET, dial_describe(&arena, connection),
					sniffer->fault,
					"allow the server's address, and connect to that"));
	}
	return cleared;
}

bool names_are_checked(const struct connection *connection)
{
	const struct listener *listener = connection->listener;

	return listener->target && listener->target->destination.name && !listener->is_gateways;
}
