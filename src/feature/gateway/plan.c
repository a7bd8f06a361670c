/* --secret and --allow-http: whose requests are opened, and what stands in for the secrets. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "feature/gateway/gateway.h"
#include "feature/gateway/serve.h"
#include "feature/gateway/trust.h"
#include "feature/list.h"
#include "plan/tree.h"
#include "policy/gateway.h"

enum {
	MOST_HOSTS = 100
};

static struct gateway_host *host_for(struct planner *planner, const struct setting *setting,
				     const struct host_rule *named, int port)
{
	struct plan *plan = planner->plan;
	struct host_rule rule = *named;

	LIST_EACH(host, relay_plan_to_fill(plan)->gateway_hosts)
		if (host->port == port && text_equal(host->name, named->name))
			return host;
	if (!plan->origins.network)
		plan->origins.network = policy_describe(planner->arena, setting);
	rule.port = port;
	snprintf(rule.origin, sizeof(rule.origin), "%s", policy_describe(planner->arena, setting));
	LIST_ADD(planner->arena, relay_plan_to_fill(plan)->rules, rule);
	LIST_ADD(planner->arena, relay_plan_to_fill(plan)->gateway_hosts,
		 (struct gateway_host){.name = named->name, .port = port});
	return &relay_plan_to_fill(plan)
			->gateway_hosts.items[relay_plan_to_fill(plan)->gateway_hosts.count - 1];
}

static void add_secret(struct planner *planner, const struct setting *setting)
{
	const struct gateway_facts *facts = gateway_facts(planner->facts);

	LIST_EACH(secret, facts->secrets) {
		if (!secret->stand_in || !text_equal(secret->name, setting->gateway->variable))
			continue;
		LIST_EACH(named, setting->gateway->hosts) {
			struct gateway_host *host = host_for(planner, setting, named, named->port);

			LIST_ADD(planner->arena, host->secrets,
				 (size_t)(secret - facts->secrets.items));
		}
	}
}

static void add_http_rule(struct planner *planner, const struct setting *setting)
{
	const struct host_rule *named = setting->gateway->hosts.items;
	const int ports[] = {named->port ? named->port : 443, named->port ? 0 : 80, 0};

	for (const int *port = ports; *port; port++) {
		struct gateway_host *host = host_for(planner, setting, named, *port);

		LIST_ADD(planner->arena, host->rules, setting);
	}
}

static void say_what_is_narrowed(struct planner *planner)
{
	POLICY_EACH(setting, planner->policy, OPTION_ALLOW_HOST) {
		LIST_EACH(host, relay_plan_to_fill(planner->plan)->gateway_hosts) {
			if (host->rules.count == 0 || setting->host->kind != HOST_NAME ||
			    !text_equal(setting->host->name, host->name) ||
			    (setting->host->port ? setting->host->port != host->port
						 : host->port != 443))
				continue;
			LIST_ADD(planner->arena, planner->plan->hints,
				 arena_format(
					 planner->arena,
					 "%s is narrowed to the requests that --allow-http names",
					 policy_describe(planner->arena, setting)));
		}
	}
}

static int refuse_without(struct planner *planner, const char *program)
{
	error_set(planner->err, ENOENT, "%s: it needs %s, which is not installed",
		  planner->plan->origins.network, program);
	LIST_EACH(secret, gateway_facts(planner->facts)->secrets)
		if (secret->stand_in && secret->is_optional)
			return error_remedy(
				planner->err,
				"install the package %s, or give the command the real value with --env %s",
				program, secret->name);
	return error_remedy(planner->err, "install the package %s; its service need not run",
			    program);
}

/* It is handed the secrets, so no sandbox may have had a say in what it is. */
static int check_program(struct planner *planner, const struct host_path *program, const char *name)
{
	const mount_list shares = tree_by_source(planner->arena, &planner->plan->spec.mounts);
	const struct mount_op *share = program->error ? NULL : tree_holder(&shares, program->path);
	const char *origin = planner->plan->origins.network;

	if (program->error)
		return refuse_without(planner, name);
	if (tree_writes_host(share)) {
		error_set(planner->err, EPERM, "%s: %s lies in a writable share (%s)", origin,
			  program->path, share->origin);
		return error_remedy(planner->err, "take that directory out of PATH");
	}
	planner_rely_on(planner, program, origin);
	return 0;
}

static bool is_passed(const struct planner *planner, const char *name)
{
	LIST_EACH(variable, planner->plan->variables)
		if (text_equal(variable->name, name))
			return variable->is_passed;
	return false;
}

int plan_gateway(struct planner *planner)
{
	static const char *const usual_headers[] = {
		"x-api-key",	"api-key",	 "apikey",   "x-goog-api-key",
		"x-auth-token", "private-token", "job-token"};
	const struct gateway_facts *facts = gateway_facts(planner->facts);
	struct plan *plan = planner->plan;

	POLICY_EACH_WITH(setting, planner->policy, is_secret)
		add_secret(planner, setting);
	POLICY_EACH(setting, planner->policy, OPTION_ALLOW_HTTP)
		add_http_rule(planner, setting);
	if (relay_plan_to_fill(plan)->gateway_hosts.count == 0)
		return 0;

	const char *origin = plan->origins.network;

	if (relay_plan_to_fill(plan)->gateway_hosts.count > MOST_HOSTS)
		return error_set(planner->err, E2BIG,
				 "--secret and --allow-http name more than %d hosts and ports",
				 MOST_HOSTS);
	TRY(check_program(planner, &facts->haproxy, "haproxy"));
	TRY(check_program(planner, &facts->openssl, "openssl"));
	if (!S_ISREG(facts->trust.mode)) {
		error_set(planner->err, ENOENT,
			  "%s: there is no file %s to verify the servers against", origin,
			  facts->trust.path);
		return error_remedy(planner->err,
				    "install ca-certificates, or set SSL_CERT_FILE to such a file");
	}
	gateway_plan_to_fill(plan)->facts = facts;
	gateway_plan_to_fill(plan)->relay = relay_plan_to_fill(plan);
	LIST_EACH(secret, facts->secrets)
		if (secret->stand_in)
			LIST_ADD(planner->arena, relay_plan_to_fill(plan)->stand_ins,
				 (struct stand_in){.name = secret->name, .text = secret->stand_in});
	for (size_t i = 0; i < COUNT_OF(usual_headers); i++)
		LIST_ADD(planner->arena, gateway_plan_to_fill(plan)->headers, usual_headers[i]);
	POLICY_EACH(setting, planner->policy, OPTION_SECRET_HEADER)
		LIST_ADD(planner->arena, gateway_plan_to_fill(plan)->headers, setting->text);
	say_what_is_narrowed(planner);
	trust_add_files(planner, origin);
	planner_rely_on(planner, &facts->trust, origin);
	LIST_EACH(secret, facts->secrets)
		if (secret->watched)
			planner_rely_on(planner, &secret->source, secret->origin);
	planner_add_sidecar(planner, SIDECAR_GATEWAY,
			    (struct plan_sidecar){.name = "haproxy",
						  .program = &facts->haproxy,
						  .service = "HTTP gateway",
						  .origin = origin,
						  .plan = plan_haproxy,
						  .hooks = &gateway_hooks,
						  .is_lazy = true});
	return 0;
}

/*
 * The empty helper drops the caller's own, whose programs and stores are not inside. A user's name
 * from a helper would replace one in the URL or the configuration, which some forges need.
 */
static void answer_git(struct planner *planner, const struct gateway_host *host)
{
	if (host->secrets.count == 0)
		return;

	const struct secret_facts *secret =
		&gateway_facts(planner->facts)->secrets.items[host->secrets.items[0]];
	const char *key = arena_format(planner->arena, "credential.https://%s:%d.helper",
				       host->name, host->port);

	planner_git_setting(planner, arena_format(planner->arena, "%s=", key), secret->origin);
	planner_git_setting(
		planner,
		arena_format(
			planner->arena,
			"%s=!grep -q ^username= || echo username=x-access-token; echo password=%s; :",
			key, secret->stand_in),
		secret->origin);
}

int plan_gateway_variables(struct planner *planner)
{
	const char *origin = planner->plan->sidecars[SIDECAR_GATEWAY].origin;

	LIST_EACH(secret, gateway_facts(planner->facts)->secrets) {
		if (secret->stand_in)
			trust_set_variable(planner, secret->name, secret->stand_in, secret->origin);
		else if (is_passed(planner, secret->name))
			planner_warn(
				planner,
				arena_format(
					planner->arena,
					"%s: haproxy or openssl is not installed, so the command gets the value of %s itself",
					secret->origin, secret->name));
	}
	LIST_EACH(host, relay_plan(planner->plan)->gateway_hosts)
		answer_git(planner, host);
	if (origin)
		trust_add_variables(planner, origin);
	return 0;
}

/* The file of a secret must not show through a share. */
int plan_gateway_files(struct planner *planner)
{
	LIST_EACH(secret, gateway_facts(planner->facts)->secrets)
		if (S_ISREG(secret->source.mode))
			LIST_ADD(planner->arena, planner->covers,
				 (struct cover){.kind = COVER_HIDE,
						.path = secret->source.path,
						.origin = secret->origin,
						.mode = secret->source.mode});
	return 0;
}
