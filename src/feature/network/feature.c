#include <string.h>

#include "feature/list.h"
#include "feature/network/grant.h"
#include "feature/network/log.h"
#include "feature/network/relay.h"
#include "plan/explainer.h"

/* Each sandbox has another address in 127.128.0.0/9, and a port above those that Linux picks. */
static void place_front(struct plan *plan, struct relay_plan *relay)
{
	const uint64_t digest = text_digest(plan->id);

	relay->front = ip_range_of("127.128.0.0").start;
	relay->front.bytes[13] += digest & 127;
	relay->front.bytes[14] = (uint8_t)(digest >> 8);
	relay->front.bytes[15] = 1 + (digest >> 16 & 127);
	relay->front_port = 61000 + (int)((digest >> 24) % 4000);
	relay->takes_grants = false;
	plan->spec.landlock.has_proxy = true;
}

static int plan_rules(struct planner *planner)
{
	TRY(plan_network_log(planner));
	TRY(plan_relay(planner));

	struct relay_plan *relay = relay_plan_to_fill(planner->plan);

	relay->records = planner->policy->is_for_learning;
	if (relay->is_used && planner->plan->engine == ENGINE_LANDLOCK)
		place_front(planner->plan, relay);
	else
		planner->plan->spec.has_network_agent = relay->is_used;
	return 0;
}

/* Other features may have asked for a relay on call. */
static int plan_lending(struct planner *planner)
{
	struct relay_plan *relay = relay_plan_to_fill(planner->plan);
	struct spec *spec = &planner->plan->spec;

	spec->lends_network = relay->is_on_call && !relay->is_used && !spec->host_network &&
			      planner->plan->engine != ENGINE_LANDLOCK;
	relay->only_observes |= spec->lends_network;
	return 0;
}

static void add_proxy(struct explainer *explainer, const struct tunnel *tunnel, const char *detail)
{
	if (tunnel->host)
		explain_step(explainer, "proxy",
			     arena_format(explainer->arena, "%s:%d", tunnel->host, tunnel->port),
			     detail, arena_format(explainer->arena, "$%s", tunnel->variable));
}

static void explain(struct explainer *explainer)
{
	const struct relay_plan *relay = relay_plan(explainer->plan);
	struct arena *arena = explainer->arena;

	LIST_EACH(rule, relay->rules)
		explain_step(explainer, rule->denies ? "refuse" : "reach",
			     hosts_describe_rule(arena, rule),
			     rule->port	    ? ""
			     : rule->denies ? "every port"
					    : "ports 80 and 443",
			     rule->origin);
	if (relay->ask_ms)
		explain_step(explainer, "ask", "other hosts",
			     arena_format(arena, "a connection waits %g s for a grant",
					  (double)relay->ask_ms / 1000),
			     relay->ask_origin);
	if (relay->log)
		explain_step(explainer, "log", relay->log, "connections and inspected requests",
			     relay->log_origin);
	LIST_EACH(port, relay->host_ports)
		explain_step(explainer, "reach", arena_format(arena, "127.0.0.1:%d", *port),
			     "the host's", arena_format(arena, "--host-port %d", *port));
	LIST_EACH(port, relay->published)
		explain_step(
			explainer, "publish", arena_format(arena, "127.0.0.1:%d", port->outside),
			arena_format(arena, "leads to port %d inside", port->inside), port->origin);
	if (relay->range_origin && relay->takes_grants)
		explain_step(explainer, "names",
			     hosts_describe_rule(arena, &(struct host_rule){.kind = HOST_RANGE,
									    .range = relay->range}),
			     "allowed names get addresses here", relay->range_origin);
	if (relay->only_observes)
		return;
	add_proxy(explainer, &relay->tunnel, "it resolves names itself");
	add_proxy(explainer, &relay->plain_tunnel, "for port 80; it resolves names itself");
}

static void watch(struct launcher *launcher, struct loop *loop)
{
	network_watch(launcher, loop);
	network_grant_watch(launcher, loop);
	network_log_watch(launcher->launch, loop);
}

const struct feature network_feature = {
	/* With a name, a sandbox can be granted hosts; the last ones need the relay for their own
	   ends. */
	.options = FEATURE_OPTIONS(
		OPTION_ALLOW_HOST, OPTION_DENY_HOST, OPTION_HOST_PORT, OPTION_PUBLISH,
		OPTION_RELAY_RANGE, OPTION_ASK, OPTION_NETWORK_LOG, OPTION_NAME, OPTION_MONITOR,
		OPTION_ALLOW_HTTP, OPTION_SECRET, OPTION_SECRET_TRY, OPTION_OPEN_URL),
	.plan[PLAN_NETWORK] = plan_rules,
	.plan[PLAN_RULES] = plan_network_log_cover,
	.plan[PLAN_WHOLE] = plan_lending,
	.explain[EXPLAIN_NETWORK] = explain,
	.enter = network_log_open,
	.leave = network_log_close,
	.start = network_prepare,
	.hear = network_hear,
	.watch = watch,
	.finish = network_finish,
	.grant = network_grant,
	.decline = network_decline,
	.helper = &network_agent,
};
