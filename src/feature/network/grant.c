#include "feature/network/grant.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "feature/network/network.h"
#include "feature/network/relay.h"
#include "feature/ssh/ssh.h"
#include "plan/tree.h"
#include "run/run.h"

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
		       hosts_match(wider, &(struct destination){.name = NULL,
								.ip = *start,
								.class = ip_class(start)});
	if (rule->kind == HOST_ANY)
		return wider->kind == HOST_ANY;
	if (rule->kind == HOST_SUBDOMAINS && strcmp(wider->name, rule->name) == 0)
		return wider->kind == HOST_SUBDOMAINS;
	return hosts_match(wider, &(struct destination){.name = rule->name});
}

static int check_host(const struct plan *plan, const struct host_rule *rule, const char *origin,
		      struct error *err)
{
	LIST_EACH(denial, relay_plan(plan)->rules)
		if (denial->denies && (!denial->port || denial->port == rule->port) &&
		    includes_hosts(denial, rule))
			return error_set(err, EPERM, "%s: a grant does not lift a rule (%s)",
					 origin, denial->origin);
	TRY(plan_check_range(relay_plan(plan), rule, origin, err));
	if (!relay_plan(plan)->tunnel.variable || relay_plan(plan)->tunnel.host)
		return 0;
	plan_refuse_tunnel(&relay_plan(plan)->tunnel, origin, err);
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

/* POLICY has all that was granted so far. Returns 1 if the sandbox has SETTING already. */
static int check(const struct policy *policy, const struct plan *plan,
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
	if (!relay_plan(plan)->takes_grants) {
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

static int send_grant(struct launcher *launcher, const struct setting *setting, struct error *err)
{
	struct relay_run *network = relay_run_to_fill(launcher);
	AUTO_ARENA struct arena arena = {0};

	if (setting->host)
		return network_allow(network, setting->host, err);
	if (option_id(setting->option) == OPTION_HOST_PORT)
		return network_open_host_port(network, outside_port(setting), err);
	return network_publish(launcher,
			       &(struct published_port){.outside = outside_port(setting),
							.inside = inside_port(setting),
							.origin = policy_describe(&arena, setting)},
			       err);
}

static int send_revocation(struct launcher *launcher, const struct setting *setting,
			   struct error *err)
{
	const struct policy *policy = &launcher->grants.policy;
	struct relay_run *network = relay_run_to_fill(launcher);
	const enum option_id id = option_id(setting->option);
	AUTO_ARENA struct arena arena = {0};

	POLICY_EACH(held, policy, id) {
		if (!revokes(setting, held))
			continue;
		if (id == OPTION_ALLOW_HOST)
			return network_revoke(network, setting->host, err);
		return id == OPTION_HOST_PORT
			       ? network_close_host_port(network, outside_port(setting), err)
			       : network_withdraw(launcher, outside_port(setting), err);
	}
	if (launcher->plan->spec.host_network)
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

/* Takes it out of POLICY. Returns 1 if another rule there still allows its host. */
static int forget(struct policy *policy, const struct setting *setting)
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

/* Nothing is made in a directory of the host's. Only the resolver's address cannot be left out. */
static int choose_files(const struct grant_order *order, struct plan *plan,
			struct plan_grant *grant, struct error *err)
{
	const mount_list *standing = &order->plan->spec.mounts;

	LIST_EACH(file, plan->spec.mounts) {
		if (file->kind != MOUNT_FILE || !file->file.serves_names)
			continue;

		const char *place = tree_host_path(&plan->arena, standing, file->target);

		if (!place || lstat(place, &(struct stat){0}) == 0 || errno != ENOENT) {
			LIST_ADD(&plan->arena, grant->ops, *file);
		} else if (text_equal(file->target, "/etc/resolv.conf")) {
			error_set(err, ENOENT, "%s: the sandbox has no %s to replace",
				  grant->origin, file->target);
			return error_remedy(err, "start it with a network rule, such as that one");
		}
	}
	return 0;
}

static int serve_names(const struct grant_order *order, int launcher, struct error *err)
{
	AUTO_PLAN struct plan plan = {0};

	TRY(policy_add(order->policy, order->option, order->value, NULL, err));
	if (!policy_system(order->policy))
		probe_ssh_includes(order->facts);
	TRY(run_make_plan(order->policy, order->facts, &plan, err));

	struct plan_grant grant = {.origin = plan.origins.network};

	TRY(choose_files(order, &plan, &grant, err));
	return grant_carry_out(
		order, &grant,
		&(struct grant_change){.mounts = plan_add_files(order->plan, &plan, &grant.ops)},
		launcher, err);
}

static int tell_relay(struct launcher *launcher, struct error *err)
{
	struct relay_run *network = relay_run_to_fill(launcher);
	const struct setting *setting = grants_pending_setting(&launcher->grants);

	network->failure.code = 0;
	TRY(launcher->grants.pending.revokes ? send_revocation(launcher, setting, err)
					     : send_grant(launcher, setting, err));
	network->has_grant = true;
	return 0;
}

static int follow_names(struct launcher *launcher, struct error *err)
{
	relay_run_to_fill(launcher)->has_name_service = true;
	return tell_relay(launcher, err);
}

int network_grant(struct launcher *launcher, struct error *err)
{
	struct grants *grants = &launcher->grants;

	if (grants->pending.revokes)
		return tell_relay(launcher, err);

	const int result =
		check(&grants->policy, launcher->plan, grants_pending_setting(grants), err);

	if (result != 0)
		return result;
	if (grants->pending.option == OPTION_ALLOW_HOST &&
	    relay_plan(launcher->plan)->only_observes && !relay_run(launcher)->has_name_service)
		return grants_start_worker(grants, serve_names, follow_names, err);
	return tell_relay(launcher, err);
}

static int conclude(void *self, struct error *err)
{
	struct launcher *launcher = self;
	struct relay_run *network = relay_run_to_fill(launcher);
	struct grants *grants = &launcher->grants;
	struct pending_grant *pending = &grants->pending;
	const struct setting *setting = grants_pending_setting(grants);
	int result = 0;

	if (network->changes_awaited)
		return 0;
	*err = network->failure;
	if (err->code) {
		result = error_context(err, policy_describe(&pending->arena, setting));
	} else if (pending->revokes) {
		result = forget(&grants->policy, setting);
	} else {
		network->has_granted_host |= pending->option == OPTION_ALLOW_HOST;
		result = policy_add(&grants->policy, pending->option,
				    arena_text(&grants->policy.arena, pending->value), NULL, err);
	}
	network->has_grant = false;
	grants_answer(grants, result, err);
	return 0;
}

void network_grant_watch(struct launcher *launcher, struct loop *loop)
{
	if (relay_run(launcher)->has_grant)
		loop_always(loop, conclude, launcher);
}
