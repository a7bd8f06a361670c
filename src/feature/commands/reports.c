#include "feature/commands/reports.h"

#include <errno.h>
#include <string.h>

#include "base/fd.h"
#include "base/text.h"
#include "feature/commands/commands.h"
#include "feature/commands/inspector.h"
#include "feature/network/network.h"
#include "policy/remedy.h"
#include "proxy/guard/guard.h"
#include "run/usage.h"

struct guard_reports {
	int socket; /* -1 unless there is a guard to hear. */
	bool has_died;
	struct inspector inspector;
};

DECLARE_PART(launcher, guard_reports);

static void code_plan(struct codec *codec, void *value)
{
	struct guard_plan *guard = value;

	CODE(codec, guard->monitored);
	codec_flag(codec, &guard->sees_addresses);
	codec_flag(codec, &guard->records);
	CODE_LENGTH(codec, guard->rules);
	LIST_EACH(rule, guard->rules) {
		CODE(codec, rule->action);
		codec_text(codec, &rule->program);
		codec_texts(codec, &rule->words);
		CODE_LIST(codec, rule->files);
		codec_text(codec, &rule->origin);
	}
}

static int enter(struct helper_order *order, int launcher, struct error *err)
{
	struct guard *guard = NULL;

	TRY(guard_open(&order->spec, order->own, order->fd, launcher, &guard, err));
	order->state = guard;
	return 0;
}

static int serve(struct helper_order *order, int launcher, struct error *err)
{
	return guard_serve(order->state, err);
}

const struct inner_helper guard_helper = {.role = ROLE_GUARD,
					  .is_linked = true,
					  .needs_mounts = true,
					  .own_size = sizeof(struct guard_plan),
					  .code_own = code_plan,
					  .enter = enter,
					  .serve = serve};

int guard_reports_start(struct launcher *launcher, struct error *err)
{
	*guard_reports_to_fill(launcher) =
		(struct guard_reports){.socket = -1,
				       .inspector = {.plan = launcher->plan,
						     .report = launcher->report,
						     .helpers = &launcher->helpers}};
	return 0;
}

int guard_reports_hear(struct launcher *launcher, struct message *message, struct error *err)
{
	if (message->type != INIT_GUARD)
		return 0;

	const struct helper_order order =
		helper_order_for(&guard_helper, launcher->plan, guard_plan(launcher->plan));

	return inner_helper_start(&launcher->sandbox, &order, message->fd,
				  &guard_reports_to_fill(launcher)->socket, err);
}

/* Without --monitor, each one is said, since the command may take it for a file's mode. */
void report_denial(struct report *report, const struct guard_plan *guard, int number)
{
	const command_rule_list *rules = &guard->rules;
	const struct command_rule *rule =
		number >= 0 && (size_t)number < rules->count ? &rules->items[number] : NULL;
	AUTO_ARENA struct arena arena = {0};

	if (!rule) {
		report_said_refusal(
			report, refusal_of(REFUSAL_EXEC,
					   "an exec whose arguments the command rules cannot read",
					   "the command rules", ""));
		if (!report->says_events)
			report_say(report, RUN_ASKED,
				   "refused an exec whose arguments the command rules cannot read");
		return;
	}

	const char *command =
		arena_format(&arena, "%s%s%s", rule->program, rule->words.count ? " " : "",
			     text_join(&arena, &rule->words, " "));
	bool is_said = (!guard_monitors(guard, REFUSAL_EXEC) && !report->says_events) ||
		       rule->action == COMMAND_KILL;

	if (is_said)
		report_say(report, RUN_ASKED,
			   arena_format(&arena, "%s refused by %s%s", rule->program, rule->origin,
					rule->action == COMMAND_KILL ? "; the sandbox is killed"
								     : ""));
	(is_said ? report_said_refusal
		 : report_refusal)(report, refusal_with(REFUSAL_EXEC, command, rule->origin,
							remedy_adding(OPTION_ALLOW_EXEC, command)));
}

/* The guard takes every address for refused, even after a host was granted. */
static void pass_on(const struct launcher *launcher, struct refusal refusal)
{
	if (refusal.kind != REFUSAL_NET ||
	    (guard_plan(launcher->plan)->sees_addresses && !network_has_granted_host(launcher)))
		report_refusal(launcher->report, refusal);
}

void commands_hear_path(struct launcher *launcher, const struct message *message)
{
	struct inspector *inspector = &guard_reports_to_fill(launcher)->inspector;

	if (message->data[0] != '/' || !memchr(message->data, '\0', sizeof(message->data)))
		return;
	if (guard_plan(launcher->plan)->records)
		usage_add_path(launcher->report->request->usage, message->data, message->value);
	else
		inspector_add(inspector, message->data, (enum path_intent)message->value);
}

/* It parses what the command controls, so what it says is only ever passed on. */
static int hear_guard(void *launcher, struct error *err)
{
	struct guard_reports *reports = guard_reports_to_fill(launcher);
	struct inspector *inspector = &reports->inspector;
	const struct guard_plan *guard = guard_plan(inspector->plan);
	struct message message;

	reports->has_died = message_receive(reports->socket, messages_from_guard, PHASE_ONLY,
					    &message, err) < 0;
	if (reports->has_died || message.type == GUARD_DONE)
		fd_close(&reports->socket);
	else if (message.type == GUARD_DENIED)
		report_denial(inspector->report, guard, message.value);
	else if (message.type == GUARD_REFUSAL)
		pass_on(launcher, refusal_from(&message));
	else
		commands_hear_path(launcher, &message);
	return 0;
}

void guard_reports_watch(struct launcher *launcher, struct loop *loop)
{
	struct guard_reports *reports = guard_reports_to_fill(launcher);

	inspector_watch(&reports->inspector, loop);
	loop_watch(loop, reports->socket, POLLIN, hear_guard, launcher);
}

void guard_reports_follow_grant(struct launcher *launcher)
{
	inspector_restart(&guard_reports_to_fill(launcher)->inspector);
}

static void catch_up(struct launcher *launcher)
{
	const struct guard_reports *reports = guard_reports(launcher);
	struct error ignored;

	/* More than a socket holds: a guard that keeps talking cannot hold us. */
	for (int left = 4096;
	     left > 0 && reports->socket >= 0 && message_is_waiting(reports->socket); left--)
		hear_guard(launcher, &ignored);
}

/* A shim kills the guard as soon as init has exited. */
int guard_reports_conclude(struct launcher *launcher, struct error *err)
{
	catch_up(launcher);
	if (!guard_reports(launcher)->has_died ||
	    (launcher->job.has_exited && plan_uses_shim(launcher->plan)))
		return 0;
	error_set(err, EPIPE, "%s: the process that watches the command has died",
		  launcher->plan->spec.guard_origin);
	return error_remedy(err, "the sandbox was ended, since that rule would no longer hold");
}

void guard_reports_finish(struct launcher *launcher)
{
	struct guard_reports *reports = guard_reports_to_fill(launcher);

	catch_up(launcher);
	fd_close(&reports->socket);
	inspector_finish(&reports->inspector);
}
