#include "feature/network/grant.h"

#include <errno.h>
#include <string.h>

static int outside_port(const struct setting *setting)
{
	return (int)(setting->number >> 16);
}

static int inside_port(const struct setting *setting)
{
	return (int)(setting->number & UINT16_MAX);
}

static bool is_same(const struct setting *setting, const struct setting *held)
{
	return setting->host ? hosts_are_same(setting->host, held->host)
			     : setting->number == held->number;
}

/* The host's port is enough to name a published one. */
static bool revokes(const struct setting *setting, const struct setting *held)
{
	return is_same(setting, held) || (!setting->host && !strchr(setting->text, ':') &&
					  outside_port(setting) == outside_port(held));
}

/* Whether WIDER is about every host that RULE is about, at whatever port. */
static bool includes_hosts(const struct host_rule *wider, const struct host_rule *rule)
{
	const struct ip *start = &rule->range.start;

	if (rule->kind == HOST_RANGE)
		return wider->range.bits <= rule->range.bits &&
		       hosts_match(wider, &(struct destination){NULL, *start, ip_class(start)});
	if (rule->kind == HOST_ANY)
		return wider->kind == HOST_ANY;
	if (rule->kind == HOST_SUBDOMAINS && strcmp(wider->name, rule->name) == 0)
		return wider->kind == HOST_SUBDOMAINS;
	return hosts_match(wider, &(struct destination){rule->name});
}

static int check_host(const struct plan *plan, const struct host_rule *rule, const char *origin,
		      struct error *err)
{
	LIST_EACH(denial, plan->relay.rules)
		if (denial->denies && (!denial->port || denial->port == rule->port) &&
		    includes_hosts(denial, rule))
			return error_set(err, EPERM, "%s: a grant does not lift a rule (%s)",
					 origin, denial->origin);
	TRY(plan_check_range(&plan->relay, rule, origin, err));
	if (!plan->relay.tunnel.variable || plan->relay.tunnel.host)
		return 0;
	plan_refuse_tunnel(&plan->relay.tunnel, origin, err);
	return error_remedy(err, "the sandbox has the value from its launch; start another");
}

static int check_host_port(const struct policy *policy, int port, const char *origin,
			   struct error *err)
{
	POLICY_EACH(published, policy, OPTION_PUBLISH) {
		if (inside_port(published) != port)
			continue;
		error_set(err, EADDRINUSE, "%s: port %d inside is published", origin, port);
		return error_remedy(err, "first revoke --publish %s", published->text);
	}
	return 0;
}

int grant_network_check(const struct policy *policy, const struct plan *plan,
			const struct setting *setting, struct error *err)
{
	const enum option_id id = option_id(setting->option);
	AUTO_ARENA struct arena arena = {0};
	const char *origin = policy_describe(&arena, setting);

	if (plan->spec.host_network && outside_port(setting) != inside_port(setting))
		return error_set(err, ENOTSUP,
				 "%s: the sandbox has the host's network, where that port is %d",
				 origin, inside_port(setting));
	if (plan->spec.host_network)
		return 1;
	if (!plan->relay.takes_grants) {
		error_set(
			err, ENOTSUP,
			"%s: the sandbox was started without a name or a network rule, so it has no relay",
			origin);
		return error_remedy(err, "start it with --name");
	}
	if (id == OPTION_ALLOW_HOST)
		TRY(check_host(plan, setting->host, origin, err));
	POLICY_EACH(held, policy, id)
		if (is_same(setting, held))
			return 1;
	return id == OPTION_HOST_PORT ? check_host_port(policy, inside_port(setting), origin, err)
				      : 0;
}

int grant_network_send(struct network *network, const struct setting *setting, struct error *err)
{
	AUTO_ARENA struct arena arena = {0};

	if (setting->host)
		return network_allow(network, setting->host, err);
	if (option_id(setting->option) == OPTION_HOST_PORT)
		return network_open_host_port(network, outside_port(setting), err);
	return network_publish(network,
			       &(struct published_port){outside_port(setting), inside_port(setting),
							policy_describe(&arena, setting)},
			       err);
}

int grant_network_revoke(const struct policy *policy, struct network *network,
			 const struct setting *setting, struct error *err)
{
	const enum option_id id = option_id(setting->option);
	AUTO_ARENA struct arena arena = {0};

	POLICY_EACH(held, policy, id) {
		if (!revokes(setting, held))
			continue;
		if (id == OPTION_ALLOW_HOST)
			return network_revoke(network, setting->host, err);
		return id == OPTION_HOST_PORT
			       ? network_close_host_port(network, outside_port(setting), err)
			       : network_withdraw(network, outside_port(setting), err);
	}
	if (network->plan->spec.host_network)
		return error_set(
			err, ENOTSUP,
			"%s: the sandbox has the host's whole network, which cannot be taken back",
			policy_describe(&arena, setting));
	error_set(err, ENOENT, "%s: the sandbox has no such rule",
		  policy_describe(&arena, setting));
	return error_remedy(err, "fortify show lists its rules; write one as it stands there");
}

static bool share_a_port(const struct host_rule *left, const struct host_rule *right)
{
	const int port = left->port | right->port;

	return left->port == right->port ||
	       (!(left->port && right->port) && hosts_is_web_port(port));
}

int grant_network_forget(struct policy *policy, const struct setting *setting)
{
	const enum option_id id = option_id(setting->option);
	bool is_still_allowed = false;
	size_t kept = 0;

	POLICY_EACH(held, policy, id) {
		if (revokes(setting, held))
			continue;
		is_still_allowed |= setting->host && includes_hosts(held->host, setting->host) &&
				    share_a_port(held->host, setting->host);
		policy->settings[id].items[kept++] = *held;
	}
	policy->settings[id].count = kept;
	return is_still_allowed;
}
