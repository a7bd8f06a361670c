#include "base/fd.h"
#include "base/text.h"
#include "feature/desktop/x11/x11.h"
#include "feature/list.h"
#include "run/launcher.h"

enum {
	END_PATIENCE_MS = 2000
};

/* Of a private server. Each is 0 while there is none. */
struct x11_run {
	int listener; /* Until the helper has it. */
	int socket;   /* To the helper. */
	pid_t helper;
};

DECLARE_PART(launcher, x11_run);

static const struct message_rule from_helper[] = {
	{.type = LOG_LINE, .phases = PHASE_ONLY},
	{.type = LOG_WARNING, .phases = PHASE_ONLY},
	{.type = LOG_RECORD, .phases = PHASE_ONLY}, /* The server is ready. */
	{0},
};

static int probe(const struct policy *policy, struct facts *facts, struct error *err)
{
	if (policy_service(policy, OPTION_X11))
		probe_x11(policy, facts);
	return 0;
}

static int plan_service(struct planner *planner)
{
	return desktop_add_service(planner, OPTION_X11, plan_x11);
}

static int plan_rules(struct planner *planner)
{
	if (x11_plan(planner->plan)->host_socket)
		desktop_hide_server(planner, &x11_facts(planner->facts)->socket,
				    planner->plan->sidecars[SIDECAR_X_SERVER].origin);
	return 0;
}

static int start_helper(struct launcher *launcher, struct error *err)
{
	struct x11_run *run = x11_run_to_fill(launcher);

	run->helper = private_x11_start(launcher, run->listener, &run->socket, err);
	fd_close_if_set(&run->listener);
	return run->helper < 0 ? run->helper : 0;
}

/* Returns the type of its message. */
static int hear_helper(struct launcher *launcher, struct error *err)
{
	struct message message;

	TRY(message_receive(x11_run(launcher)->socket, from_helper, PHASE_ONLY, &message, err));
	if (message.type != LOG_RECORD)
		report_say(launcher->report, message.type == LOG_LINE ? RUN_ASKED : RUN_WARNING,
			   message.data);
	return message.type;
}

static int hear(struct launcher *launcher, struct message *message, struct error *err)
{
	const struct x11_plan *x11 = x11_plan(launcher->plan);
	int heard = 0;

	if (message->type == INIT_LISTENER && message->value == LISTENER_X11) {
		x11_run_to_fill(launcher)->listener = fd_take(&message->fd);
		return x11->facts->is_spare ? 0 : start_helper(launcher, err);
	}
	while (message->type == INIT_BUILT && x11->is_awaited && heard != LOG_RECORD)
		TRY(heard = hear_helper(launcher, err));
	return 0;
}

/* The command goes on, as it would if the desktop's own server had failed. */
static int attend(void *self, struct error *err)
{
	struct launcher *launcher = self;
	struct x11_run *run = x11_run_to_fill(launcher);
	AUTO_ARENA struct arena arena = {0};

	if ((run->helper ? hear_helper : start_helper)(launcher, err) >= 0)
		return 0;
	fd_close_if_set(&run->socket);
	report_say(launcher->report, RUN_WARNING,
		   arena_format(&arena, "the command has no X11 display: %s",
				text_of_error(&arena, err)));
	return 0;
}

static void watch(struct launcher *launcher, struct loop *loop)
{
	const struct x11_run *run = x11_run(launcher);

	loop_watch(loop, (run->helper ? run->socket : run->listener) ?: -1, POLLIN, attend,
		   launcher);
}

/* Why the server has not started may be why the command has ended. */
static int conclude(struct launcher *launcher, struct error *err)
{
	while (x11_run(launcher)->socket > 0 && message_is_waiting(x11_run(launcher)->socket))
		attend(launcher, err);
	return 0;
}

static void stop(struct launcher *launcher)
{
	struct x11_run *run = x11_run_to_fill(launcher);

	fd_close_if_set(&run->listener);
	fd_close_if_set(&run->socket);
	if (run->helper > 0 && process_await(run->helper, END_PATIENCE_MS) < 0)
		process_kill(run->helper, END_PATIENCE_MS);
}

const struct feature x11_feature = {
	.options = FEATURE_OPTIONS(OPTION_X11),
	.probe = probe,
	.plan[PLAN_SERVICES] = plan_service,
	.plan[PLAN_RULES] = plan_rules,
	.hear = hear,
	.watch = watch,
	.conclude = conclude,
	.stop = stop,
};
