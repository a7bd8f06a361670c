/* --allow-host, --deny-host, --host-port, --publish, --relay-range and --ask. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "feature/network/network.h"

#define RESOLV_CONF "nameserver " HOSTS_RESOLVER "\nsearch .\n"

static const char *first_variable(struct planner *planner, const char *names, const char **name)
{
	text_list list = text_split(planner->arena, names, " ");

	LIST_EACH(each, list) {
		*name = *each;
		if (facts_nonempty_variable(planner->facts, *name))
			return facts_variable(planner->facts, *name);
	}
	return NULL;
}

/* A name there stands for its subdomains too. What is no host at all is passed over, as curl does.
 */
static void read_bypassed(struct planner *planner, struct tunnel *tunnel)
{
	const char *name = NULL;
	const char *value = first_variable(planner, "no_proxy NO_PROXY", &name);
	text_list entries = text_split(planner->arena, value ? value : "", ", ");

	LIST_EACH(entry, entries) {
		struct host_rule rule = {.kind = HOST_RANGE};
		struct error ignored;

		if (!ip_parse_range(*entry, &rule.range) &&
		    host_rule_parse(*entry + (**entry == '.'), &rule, &ignored) < 0)
			continue;
		rule.denies = true;
		LIST_ADD(planner->arena, tunnel->bypassed, rule);
		if (rule.kind != HOST_NAME)
			continue;
		rule.kind = HOST_SUBDOMAINS;
		LIST_ADD(planner->arena, tunnel->bypassed, rule);
	}
}

/* No message quotes the variable's value, which may hold a password. */
int plan_refuse_tunnel(const struct tunnel *tunnel, const char *origin, struct error *err)
{
	error_set(err, EINVAL, "%s: $%s is not of the form http://[USER:PASSWORD@]HOST[:PORT]",
		  origin, tunnel->variable);
	return error_remedy(err,
			    "set https_proxy to an HTTP proxy, or unset %s to connect directly",
			    tunnel->variable);
}

static int plan_tunnel(struct planner *planner, const char *variables, struct tunnel *tunnel)
{
	const char *name = NULL;
	const char *url = first_variable(planner, variables, &name);
	struct arena *arena = planner->arena;
	struct host_rule place;
	struct error ignored;

	if (!url)
		return 0;
	tunnel->variable = name;
	url += strncasecmp(url, "http://", 7) == 0 ? 7 : 0;

	const char *at = strrchr(url, '@');
	const char *host = at ? at + 1 : url;

	if (strstr(url, "://") ||
	    host_rule_parse(arena_copy(arena, host, strcspn(host, "/")), &place, &ignored) < 0 ||
	    place.kind == HOST_ANY || place.kind == HOST_SUBDOMAINS)
		return -EINVAL;
	tunnel->host =
		place.kind == HOST_NAME
			? arena_text(arena, place.name)
			: text_split(arena, ip_format(&place.range.start).text, "[]").items[0];
	tunnel->port = place.port ? place.port : 1080;
	tunnel->credentials =
		at ? text_percent_decode(arena, arena_copy(arena, url, (size_t)(at - url))) : NULL;
	read_bypassed(planner, tunnel);
	return 0;
}

/* Like curl, it reads no HTTP_PROXY, which a CGI program gets from its client. */
static int plan_tunnels(struct planner *planner)
{
	struct relay_plan *relay = relay_plan_to_fill(planner->plan);

	TRY(plan_tunnel(planner, "https_proxy HTTPS_PROXY all_proxy ALL_PROXY", &relay->tunnel));
	plan_tunnel(planner, "http_proxy", &relay->plain_tunnel);
	return 0;
}

int plan_check_published(const struct published_port *port, const port_list *host_ports,
			 struct error *err)
{
	if (!ports_have(host_ports, port->inside))
		return 0;
	error_set(err, EADDRINUSE, "%s: port %d inside is in use by --host-port", port->origin,
		  port->inside);
	return error_remedy(err, "have the server inside use another");
}

/* A rule for every address is like "*". With the default range, a rule is for what a name leads to.
 */
int plan_check_range(const struct relay_plan *relay, const struct host_rule *rule,
		     const char *origin, struct error *err)
{
	if (!relay->range_origin || rule->denies || rule->kind != HOST_RANGE ||
	    rule->range.bits == ip_range_of("0.0.0.0/0").bits ||
	    (!ip_in_range(&rule->range.start, &relay->range) &&
	     !ip_in_range(&relay->range.start, &rule->range)))
		return 0;
	error_set(err, EADDRINUSE, "%s: inside, %s takes those addresses for names", origin,
		  relay->range_origin);
	return error_remedy(err, "choose a --relay-range that no rule allows");
}

static void plan_range(struct planner *planner, struct relay_plan *relay)
{
	const struct setting *range = policy_get(planner->policy, OPTION_RELAY_RANGE);

	relay->range = ip_range_of(range ? range->text : HOSTS_RANGE);
	relay->range_origin = range ? policy_describe(planner->arena, range) : NULL;
}

static int plan_ports(struct planner *planner, struct relay_plan *relay)
{
	POLICY_EACH(setting, planner->policy, OPTION_HOST_PORT)
		if (!ports_have(&relay->host_ports, (int)(setting->number >> 16)))
			LIST_ADD(planner->arena, relay->host_ports, (int)(setting->number >> 16));
	POLICY_EACH(setting, planner->policy, OPTION_PUBLISH) {
		struct published_port port = {.outside = (int)(setting->number >> 16),
					      .inside = (int)(setting->number & UINT16_MAX),
					      .origin = policy_describe(planner->arena, setting)};
		bool is_repeated = false;

		TRY(plan_check_published(&port, &relay->host_ports, planner->err));
		LIST_EACH(other, relay->published)
			is_repeated |=
				other->outside == port.outside && other->inside == port.inside;
		if (!is_repeated)
			LIST_ADD(planner->arena, relay->published, port);
	}
	return 0;
}

static void add_name_file(struct planner *planner, const char *target, const char *text,
			  const char *origin)
{
	planner_file(planner, target, text, origin)->file.serves_names = true;
}

static void add_name_service(struct planner *planner, const char *origin)
{
	const struct setting *hostname = policy_get(planner->policy, OPTION_HOSTNAME);

	add_name_file(planner, "/etc/resolv.conf", RESOLV_CONF, origin);
	/* openSUSE has these lists in /usr/etc. Elsewhere, the C library skips that module. */
	add_name_file(planner, "/etc/nsswitch.conf",
		      "passwd: files\ngroup: files\nhosts: files dns\n"
		      "services: files usrfiles\nprotocols: files usrfiles\n",
		      origin);
	add_name_file(planner, "/etc/hosts",
		      arena_format(planner->arena,
				   "127.0.0.1 localhost\n::1 localhost\n127.0.1.1 %s\n",
				   hostname ? hostname->text : planner->facts->hostname),
		      origin);
}

static int plan_without_rules(struct planner *planner)
{
	struct plan *plan = planner->plan;

	if (policy_get(planner->policy, OPTION_NET))
		return 0;
	/* Only the resolver can tell which names a sandbox without a network asks for. */
	if (plan_monitors(plan, REFUSAL_NET)) {
		relay_plan_to_fill(plan)->is_used = relay_plan_to_fill(plan)->only_observes = true;
		plan->origins.network = planner_origin(planner, OPTION_MONITOR);
		planner_file(planner, "/etc/resolv.conf", RESOLV_CONF, plan->origins.network);
	}
	relay_plan_to_fill(plan)->is_on_call |= plan->name != NULL;
	relay_plan_to_fill(plan)->takes_grants = relay_plan_to_fill(plan)->is_used || plan->name;
	if (relay_plan_to_fill(plan)->takes_grants)
		plan_tunnels(planner);
	return 0;
}

static int plan_asking(struct planner *planner, struct relay_plan *relay)
{
	const struct setting *ask = policy_get(planner->policy, OPTION_ASK);

	if (!ask)
		return 0;
	relay->ask_ms = ask->number;
	relay->ask_origin = policy_describe(planner->arena, ask);
	if (relay->ask_ms == 0) {
		error_set(planner->err, EINVAL, "%s: that leaves no time to answer",
			  relay->ask_origin);
		return error_remedy(planner->err, "write --ask=5m, or --no-ask");
	}
	POLICY_EACH(setting, planner->policy, OPTION_QUIET_HOST)
		LIST_ADD(planner->arena, relay->quiet, *setting->host);
	relay->waits = planner->plan->must_be_listed = true;
	if (!planner->plan->origins.network)
		planner->plan->origins.network = relay->ask_origin;
	return 0;
}

static int add_host_rule(struct planner *planner, struct relay_plan *relay,
			 const struct setting *setting)
{
	struct host_rule rule = *setting->host;

	snprintf(rule.origin, sizeof(rule.origin), "%s", policy_describe(planner->arena, setting));
	TRY(plan_check_range(relay, &rule, rule.origin, planner->err));
	LIST_ADD(planner->arena, relay->rules, rule);
	relay->waits |= !rule.denies && (rule.kind == HOST_ANY || rule.kind == HOST_RANGE);
	return 0;
}

int plan_relay(struct planner *planner)
{
	struct plan *plan = planner->plan;

	plan_range(planner, relay_plan_to_fill(plan));
	OPTION_EACH_WITH(id, is_relay_rule) {
		if (!policy_get(planner->policy, id))
			continue;
		plan->origins.network = planner_origin(planner, id);
		break;
	}
	TRY(plan_asking(planner, relay_plan_to_fill(plan)));
	if (!plan->origins.network)
		plan->origins.network = relay_plan_to_fill(plan)->log_origin;
	if (!plan->origins.network)
		return plan_without_rules(planner);
	if (policy_get(planner->policy, OPTION_NET)) {
		error_set(planner->err, EINVAL,
			  "%s gives the whole network, so %s would have no effect",
			  planner_origin(planner, OPTION_NET), plan->origins.network);
		return error_remedy(planner->err,
				    "keep one of them; --no-net takes a profile's away");
	}
	relay_plan_to_fill(plan)->is_used = relay_plan_to_fill(plan)->takes_grants = true;
	POLICY_EACH_WITH(setting, planner->policy, is_relay_rule)
		if (setting->host)
			TRY(add_host_rule(planner, relay_plan_to_fill(plan), setting));
	plan->spec.waits |= relay_plan_to_fill(plan)->waits;
	add_name_service(planner, plan->origins.network);
	TRY(plan_ports(planner, relay_plan_to_fill(plan)));
	/* Without an allowance, a proxy that cannot be used is no reason to fail. */
	if (plan_tunnels(planner) < 0 &&
	    (policy_get(planner->policy, OPTION_ALLOW_HOST) || relay_plan_to_fill(plan)->ask_ms))
		return plan_refuse_tunnel(&relay_plan_to_fill(plan)->tunnel, plan->origins.network,
					  planner->err);
	return 0;
}
