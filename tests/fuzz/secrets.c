/* What goes into HAProxy's configuration, and what comes out of its log. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/text.h"
#include "feature/gateway/http_pattern.h"
#include "feature/gateway/secrets.h"
#include "feature/gateway/serve.h"
#include "feature/network/log.h"
#include "fuzz/fuzz.h"
#include "policy/gateway.h"
#include "probe/probe.h"

static void require_only(const char *text, const char *characters)
{
	if (text[strspn(text, characters)])
		abort();
}

static void require_plain_word(const char *word)
{
	require_only(word, TEXT_LETTERS TEXT_DIGITS "-_.");
}

static void read_rule(const struct input *input, enum option_id id)
{
	AUTO_POLICY struct policy policy = {0};
	struct error err;

	if (policy_add(&policy, id, input->bytes, NULL, &err) < 0)
		return;

	const struct gateway_rule *rule = policy_get(&policy, id)->gateway;

	LIST_EACH(host, rule->hosts)
		require_plain_word(host->name);
	LIST_EACH(method, rule->methods)
		require_plain_word(*method);
	if (rule->variable)
		require_plain_word(rule->variable);
	/* It stands between single quotes. */
	if (rule->pattern)
		require_only(http_pattern_expression(input->arena, rule->pattern),
			     TEXT_LETTERS TEXT_DIGITS "-._~!$&()*+,;=:@[]|%^/\\");
}

static void read_value(const struct input *input)
{
	AUTO_CLOSE int file = fd_from_bytes(input->bytes, input->size);
	AUTO_POLICY struct policy policy = {0};
	AUTO_FACTS struct facts facts = {0};
	const struct fd_link link = fd_link(file);
	struct error err;

	if (policy_add(&policy, OPTION_SECRET, "TOKEN=a.test", NULL, &err) < 0 ||
	    policy_add(&policy, OPTION_SECRET_FILE, "TOKEN", link.path, &err) < 0)
		abort();
	gateway_facts_to_fill(&facts)->haproxy.path = "/usr/sbin/haproxy";
	probe_caller(&policy, &facts);
	if (secrets_take(&policy, &facts, &err) < 0)
		return;

	const struct secret_facts *secret = gateway_facts(&facts)->secrets.items;
	AUTO_CLOSE int written =
		secrets_for_gateway(&(struct gateway_plan){.facts = gateway_facts(&facts)});
	const char *text = fd_read_file(input->arena, fd_link(written).path, 1 << 20, NULL);
	const char *digits = text_after(text, "global\n set-var proc.secret0 bin(");

	if (!text_equal(digits + strspn(digits, TEXT_DIGITS "abcdef"), ")\n"))
		abort();
	require_plain_word(secret->stand_in);
	unsetenv(secret->name);
	close(secret->file);
}

static void read_log_line(const struct input *input)
{
	const struct gateway_facts facts = {
		.secrets = {.items = &(struct secret_facts){.name = "TOKEN"}, .count = 1}};
	const struct run_request request = {.policy = &(struct policy){0}, .set_up_only = true};
	struct launch launch = {.report = {.request = &request, .events.outlet.fd = -1}};
	AUTO_PLAN struct plan plan = {0};
	struct relay_plan *relay = relay_plan_to_fill(&plan);

	*gateway_plan_to_fill(&plan) = (struct gateway_plan){.facts = &facts, .relay = relay};
	LIST_ADD(&plan.arena, relay->gateway_hosts,
		 (struct gateway_host){.name = "a.test", .port = 443});
	LIST_ADD(&plan.arena, relay->gateway_hosts,
		 (struct gateway_host){.name = "b.test", .port = 8443});
	*network_log_to_fill(&launch) =
		(struct network_log){.outlet.is_broken = true, .is_open = true};

	struct launcher launcher = {.launch = &launch, .plan = &plan, .report = &launch.report};
	struct message record = {.type = LOG_RECORD};

	relay->log = "/log";
	gateway_parse(&launcher, -1, input->bytes);
	memcpy(record.data, input->bytes, MIN(input->size, sizeof(record.data)));
	gateway_take(&launcher, &record);
	parts_free(&launch.parts);
}

void fuzz_gateway(const struct input *input)
{
	read_rule(input, OPTION_ALLOW_HTTP);
	read_rule(input, OPTION_SECRET);
	read_value(input);
	read_log_line(input);
}
