#include "run/grant/grant.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/path.h"
#include "base/socket.h"
#include "helper/helper.h"
#include "run/control_protocol.h"
#include "run/launcher.h"

enum {
	MOST_GRANTS = 500,
	PLANNING_SECONDS = 60,
};

void grants_open(struct grants *grants, const struct policy *policy)
{
	grants->policy = *policy;
	grants->policy.arena = (struct arena){0};
	grants->policy.source = NULL;
	grants->pending = (struct pending_grant){.client = -1, .socket = -1};
}

/* The lists that grants change stop being the launch's. */
static void copy_settings(struct policy *policy)
{
	for (enum option_id id = 0; id < OPTION_COUNT; id++) {
		if (!control_can_grant(id))
			continue;

		const __auto_type settings = policy->settings[id];

		memset(&policy->settings[id], 0, sizeof(settings));
		LIST_EACH(setting, settings)
			LIST_ADD(&policy->arena, policy->settings[id], *setting);
	}
}

static void forget_pending(struct pending_grant *pending)
{
	fd_close(&pending->client);
	fd_close(&pending->socket);
	arena_free(&pending->arena);
	policy_free(&pending->parsed);
	*pending = (struct pending_grant){.client = -1, .socket = -1};
}

void grants_close(struct grants *grants)
{
	forget_pending(&grants->pending);
	arena_free(&grants->tree);
	policy_free(&grants->policy);
}

/* NULL, unless the grant that has just been made leads around a stage. */
static const char *find_warning(struct grants *grants)
{
	struct pending_grant *pending = &grants->pending;

	if (pending->option != OPTION_RW || !pending->change.adds_rule)
		return NULL;

	const struct setting *granted = policy_get(&pending->parsed, OPTION_RW);

	LIST_EACH(op, grants->plan->spec.mounts)
		if (mount_is_stage(op) && path_beneath(pending->change.path.path, op->target))
			return plan_describe_stage_gap(&pending->arena,
						       policy_describe(&pending->arena, granted),
						       pending->change.path.path, op->origin);
	return NULL;
}

void grants_answer(struct grants *grants, int result, const struct error *err)
{
	grants->count += result == 0 && !grants->pending.revokes;
	if (result == 0 || (result > 0 && grants->pending.revokes))
		host_list(grants->host, &grants->policy, grants->plan);

	const char *warning = result == 0 ? find_warning(grants) : NULL;

	if (result < 0)
		message_send_failure(grants->pending.client, err);
	else if (warning)
		message_give_fd(grants->pending.client, CONTROL_ANSWER, result,
				fd_from_bytes(warning, strlen(warning)));
	else
		message_send(grants->pending.client, CONTROL_ANSWER, result);
	forget_pending(&grants->pending);
}

static int serve(void *argument, int launcher, struct error *err)
{
	const struct grant_order *order = argument;

	return order->work(order, launcher, err);
}

int grants_start_worker(struct grants *grants, grant_work *work, grant_step *then,
			struct error *err)
{
	struct pending_grant *pending = &grants->pending;
	const struct sandbox *sandbox = grants->sandbox;
	const struct store *store = &grants->host->store;
	struct grant_order order = {.option = pending->option,
				    .value = pending->value,
				    .policy = &grants->policy,
				    .facts = grants->facts,
				    .plan = grants->plan,
				    .host = grants->host,
				    .sandbox = grants->sandbox};

	TRY(host_join(grants->host, err));

	const int kept[] = {store->directory, store->list, sandbox->mount_namespace,
			    sandbox->shim.pid > 0 ? sandbox->shim.control : -1};

	order.work = work;
	pending->then = then;
	pending->phase = PHASE_PLANNING;
	pending->deadline = clock_milliseconds() + PLANNING_SECONDS * 1000;
	pending->worker = helper_start(&(struct helper_job){.role = ROLE_GRANT,
							    .serve = serve,
							    .argument = &order,
							    .kept = kept,
							    .kept_count = COUNT_OF(kept),
							    .group = grants->helpers},
				       &pending->socket, err);
	return pending->worker < 0 ? pending->worker : 0;
}

const struct setting *grants_pending_setting(const struct grants *grants)
{
	return policy_get(&grants->pending.parsed, grants->pending.option);
}

static int ask_feature(struct grants *grants, struct error *err)
{
	for (const struct feature *const *feature = all_features; *feature; feature++)
		if ((*feature)->grant && feature_has_option(*feature, grants->pending.option))
			return (*feature)->grant(grants->launcher, err);
	return error_set(err, ENOTSUP, "--%s cannot be granted",
			 option_table[grants->pending.option].name);
}

static int begin(struct grants *grants, struct error *err)
{
	struct pending_grant *pending = &grants->pending;

	TRY(policy_add(&pending->parsed, pending->option, pending->value, NULL, err));
	if (!grants->has_own_settings)
		copy_settings(&grants->policy);
	grants->has_own_settings = true;
	if (pending->revokes)
		return ask_feature(grants, err);
	if (grants->plan->engine == ENGINE_LANDLOCK) {
		error_set(err, ENOTSUP,
			  "this sandbox has no namespaces, and Landlock's rules cannot be widened");
		return error_remedy(err, "start another with that option");
	}
	if (grants->count >= MOST_GRANTS)
		return error_set(err, E2BIG, "a sandbox takes %d grants", MOST_GRANTS);
	if (control_grants_path(pending->option))
		return grants_start_worker(grants, grant_serve_path, grants->after_path, err);
	return ask_feature(grants, err);
}

void grants_begin(struct grants *grants, enum option_id option, const char *value, bool revokes,
		  int client)
{
	struct pending_grant *pending = &grants->pending;
	struct error err;

	pending->client = client;
	pending->option = option;
	pending->revokes = revokes;
	pending->value = arena_text(&pending->arena, value);

	const int result = begin(grants, &err);

	if (result != 0)
		grants_answer(grants, result, &err);
}

static int let_worker_proceed(struct grants *grants, int file, struct error *err)
{
	struct pending_grant *pending = &grants->pending;

	TRY(codec_read(&pending->arena, grant_code_change, file, &pending->change, err));
	TRY(leases_share(&grants->host->leases, &pending->change.leases, err));
	pending->phase = PHASE_MOUNTING;
	pending->deadline = 0;
	message_send(pending->socket, GRANT_PROCEED, 0);
	return 0;
}

static int adopt_change(struct grants *grants, struct error *err)
{
	struct pending_grant *pending = &grants->pending;
	const struct grant_change *change = &pending->change;
	const struct arena earlier = grants->tree;

	grants->plan->spec.mounts = change->mounts;
	grants->tree = pending->arena;
	pending->arena = earlier;
	return change->adds_rule ? grant_add_rule(&grants->policy, grants->facts, pending->option,
						  pending->value, &change->path, err)
				 : 0;
}

static int hear_worker(void *self, struct error *err)
{
	struct grants *grants = self;
	struct pending_grant *pending = &grants->pending;
	AUTO_MESSAGE struct message message;
	int result = message_receive(pending->socket, messages_from_worker, pending->phase,
				     &message, err);

	if (result == -EPIPE) {
		error_set(err, EPIPE, "a helper process died in the middle of a grant");
		if (pending->phase == PHASE_MOUNTING)
			return error_remedy(
				err,
				"the sandbox was ended, since its rules might not have held there");
	}
	if (message.type == GRANT_DIRECTORY) {
		claims_adopt(&grants->host->leases.claims, &message.fd);
		return 0;
	}
	if (message.type == GRANT_PLANNED &&
	    (result = let_worker_proceed(grants, message.fd, err)) == 0)
		return 0;
	if (message.type == GRANT_DONE) {
		result = adopt_change(grants, err);
		launcher_follow_grant(grants->launcher);
	}
	if (message.type == GRANT_DONE && pending->then) {
		fd_close(&pending->socket);
		if ((result = pending->then(grants->launcher, err)) == 0)
			return 0;
	}
	grants->host->is_unsure |= result < 0 && pending->phase == PHASE_PLANNING;
	grants_answer(grants, message.type == GRANT_NEEDLESS ? 1 : result, err);
	return 0;
}

static int call_off(void *self, struct error *err)
{
	struct grants *grants = self;
	const struct pending_grant *pending = &grants->pending;

	/* The worker may have been heard in this very turn. */
	if (!pending->deadline)
		return 0;
	helpers_kill(grants->helpers, pending->worker);
	grants->host->is_unsure = true;
	error_set(err, ETIMEDOUT, "%s: a file system has not answered in %d seconds",
		  pending->value, PLANNING_SECONDS);
	grants_answer(grants, -err->code, err);
	return 0;
}

/* While the worker only plans, a client that hangs up calls the grant off. */
void grants_watch(struct grants *grants, struct loop *loop)
{
	const struct pending_grant *pending = &grants->pending;

	loop_watch(loop, pending->socket, POLLIN, hear_worker, grants);
	loop_watch(loop, pending->deadline ? pending->client : -1, POLLIN, call_off, grants);
	loop_at(loop, pending->deadline, call_off, grants);
}
