#include "feature/gateway/serve.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>

#include "base/fd.h"
#include "base/text.h"
#include "feature/gateway/authority.h"
#include "feature/gateway/orders.h"
#include "feature/gateway/secret_watch.h"
#include "feature/gateway/secrets.h"
#include "feature/redact/redact.h"
#include "policy/gateway.h"
#include "probe/probe.h"

enum {
	LOG_PIPE_SIZE = 1 << 20,
};

struct gateway_run {
	struct secret_watch secret_watch;
};

DECLARE_PART(launcher, gateway_run);

static bool has_stand_in(const struct facts *facts, const char *name)
{
	LIST_EACH(secret, gateway_facts(facts)->secrets)
		if (secret->stand_in && text_equal(secret->name, name))
			return true;
	return false;
}

int gateway_prepare(const struct policy *policy, struct facts *facts, bool foresees,
		    struct error *err)
{
	const struct gateway_facts *gateway = gateway_facts(facts);
	text_list names = {0};

	TRY(secrets_take(policy, facts, err));
	POLICY_EACH_WITH(setting, policy, reaches_network)
		if (setting->gateway && (!setting->option->is_secret ||
					 has_stand_in(facts, setting->gateway->variable)))
			LIST_EACH(host, setting->gateway->hosts)
				if (!text_find(&names, host->name))
					LIST_ADD(&facts->arena, names, host->name);
	if (names.count == 0)
		return 0;
	probe_gateway_programs(facts);
	probe_trust(facts);
	if (foresees || gateway->openssl.error || gateway->haproxy.error)
		return 0;
	TRY(authority_make(facts, &names, err));
	probe_redacted_trust(facts, gateway->authority);
	return 0;
}

/* HAProxy's end blocks, or it would fail each request of a burst that finds the channel full. */
static int open_channel(struct gateway_channel *channel, struct error *err)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno(err, "cannot start the HTTP gateway");
	*channel = (struct gateway_channel){.own_end = ends[0], .gateways_end = ends[1]};
	return 0;
}

static void close_channel(struct gateway_channel *channel)
{
	fd_close_if_set(&channel->own_end);
	fd_close_if_set(&channel->gateways_end);
}

int gateway_open(struct launcher *launcher, struct error *err)
{
	struct gateway_plan *gateway = gateway_plan_to_fill(launcher->plan);

	if (!gateway->facts)
		return 0;
	LIST_EACH(host, gateway->relay->gateway_hosts)
		for (size_t i = 0; i < COUNT_OF(host->channels); i++)
			TRY(open_channel(&host->channels[i], err));
	TRY(open_channel(&gateway->orders, err));
	gateway->secrets_file = secrets_for_gateway(gateway);
	return gateway->secrets_file < 0 ? error_errno(err, "cannot start the HTTP gateway") : 0;
}

/* Ours of the orders stays open, since HAProxy would spin on the end of that channel. */
static void close_unneeded(struct plan *plan)
{
	fd_close_if_set(&gateway_plan_to_fill(plan)->secrets_file);
	fd_close_if_set(&gateway_plan_to_fill(plan)->orders.gateways_end);
	LIST_EACH(host, relay_plan(plan)->gateway_hosts)
		for (size_t i = 0; i < COUNT_OF(host->channels); i++)
			close_channel(&host->channels[i]);
}

int gateway_hear_init(struct launcher *launcher, struct message *message, struct error *err)
{
	if (message->type == INIT_STARTED)
		close_unneeded(launcher->plan);
	return 0;
}

void gateway_stop(struct launcher *launcher)
{
	secret_watch_stop(&gateway_run_to_fill(launcher)->secret_watch);
	close_unneeded(launcher->plan);
	close_channel(&gateway_plan_to_fill(launcher->plan)->orders);
}

/* It cannot say that it is ready, but in a trial it can answer a question. */
static int follow_start(struct launcher *launcher, struct sidecar *sidecar, int log,
			struct error *err)
{
	const struct gateway_plan *gateway = gateway_plan(launcher->plan);

	/* HAProxy drops a line that finds the pipe full. */
	fcntl(log, F_SETPIPE_SZ, LOG_PIPE_SIZE);
	if (!launcher->report->request->set_up_only)
		return secret_watch_start(gateway, log,
					  &gateway_run_to_fill(launcher)->secret_watch, err);
	fd_replace(&sidecar->ready, gateway_order(gateway, "show version\n"));
	return sidecar->ready < 0 ? error_errno(err, "cannot start %s", sidecar->name) : 0;
}

const struct sidecar_hooks gateway_hooks = {.start = follow_start,
					    .parse = gateway_parse,
					    .take = gateway_take,
					    .alert = GATEWAY_ALERT,
					    .stop_signal = SIGUSR1};
