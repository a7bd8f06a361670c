#include <errno.h>
#include <sys/random.h>

#include "base/fd.h"
#include "feature/commands/commands.h"
#include "feature/landlock/landlock.h"
#include "feature/list.h"
#include "helper/helper.h"
#include "proxy/broker/broker.h"
#include "run/launcher.h"

struct landlock_run {
	struct loopback_key key;
	int broker; /* The socket to it, or 0. */
};

DECLARE_PART(launcher, landlock_run);

const struct loopback_key *landlock_key(struct launcher *launcher)
{
	return &landlock_run(launcher)->key;
}

static int start(struct launcher *launcher, struct error *err)
{
	struct loopback_key *key = &landlock_run_to_fill(launcher)->key;

	if (launcher->plan->spec.landlock.has_loopback && getrandom(key, sizeof(*key), 0) < 0)
		return error_errno(err, "cannot make a key for the loopback");
	return 0;
}

static int hear(struct launcher *launcher, struct message *message, struct error *err)
{
	if (message->type != INIT_BROKER || launcher->plan->engine != ENGINE_LANDLOCK)
		return 0;

	struct broker_order order = {.spec = &launcher->plan->spec,
				     .monitored = launcher->plan->monitored,
				     .key = *landlock_key(launcher),
				     .shared_memory = landlock_plan(launcher->plan)->shared_memory,
				     .supervisor = launcher->sandbox.init,
				     .link = message->fd};

	TRY(helper_start(&(struct helper_job){.role = ROLE_BROKER,
					      .enter = broker_enter,
					      .serve = broker_serve,
					      .argument = &order,
					      .kept = &order.link,
					      .kept_count = 1,
					      .group = &launcher->helpers},
			 &landlock_run_to_fill(launcher)->broker, err));
	return 0;
}

/* As with namespaces, a sandbox without a network says nothing of it unless it is asked to. */
static void pass_on(struct launcher *launcher, struct refusal refusal)
{
	if (refusal.kind != REFUSAL_NET || launcher->plan->spec.landlock.has_proxy)
		report_refusal(launcher->report, refusal);
}

/* It parses what the command controls, so what it says is only ever passed on. */
static int hear_broker(void *launcher, struct error *err)
{
	struct landlock_run *run = landlock_run_to_fill(launcher);
	struct message message;

	if (message_receive(run->broker, messages_from_guard, PHASE_ONLY, &message, err) < 0)
		return err->code == EPIPE
			       ? error_set(err, EPIPE,
					   "the process that answers the command's calls has died")
			       : -err->code;
	if (message.type == GUARD_DONE)
		fd_close_if_set(&run->broker);
	else if (message.type == GUARD_REFUSAL)
		pass_on(launcher, refusal_from(&message));
	else if (message.type == GUARD_PATH && ((struct launcher *)launcher)->plan->monitored)
		commands_hear_path(launcher, &message);
	return 0;
}

static void watch(struct launcher *launcher, struct loop *loop)
{
	if (landlock_run(launcher)->broker)
		loop_watch(loop, landlock_run(launcher)->broker, POLLIN, hear_broker, launcher);
}

/* The sandbox is gone, so the broker has little left to say. */
static void stop(struct launcher *launcher)
{
	struct landlock_run *run = landlock_run_to_fill(launcher);
	struct error ignored;

	for (int left = 4096; left > 0 && run->broker && message_is_waiting(run->broker); left--)
		if (hear_broker(launcher, &ignored) < 0)
			break;
	fd_close_if_set(&run->broker);
}

const struct feature landlock_feature = {
	.options = FEATURE_OPTIONS(OPTION_ENGINE),
	.plan[PLAN_WITHOUT_NAMESPACES] = plan_stand_ins,
	.start = start,
	.hear = hear,
	.watch = watch,
	.stop = stop,
};
