/* The commands that run a program: exec, enter and learn. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

#include "base/program.h"
#include "base/signals.h"
#include "base/status.h"
#include "cli/command.h"
#include "cli/print.h"
#include "cli/steps.h"
#include "feature/desktop/notify/notify.h"
#include "run/run.h"
#include "tool/learn/learn.h"
#include "tool/obstacles/obstacles.h"

static void announce(const void *listener, const struct plan *plan)
{
	const struct invocation *invocation = listener;
	AUTO_ARENA struct arena arena = {0};

	if (invocation->verbose) {
		step_list steps = steps_of(&arena, plan);

		LIST_EACH(step, steps)
			print_say(RUN_DETAIL, steps_format(&arena, step));
		LIST_EACH(note, plan->notes)
			print_say(RUN_DETAIL, *note);
	}
	LIST_EACH(warning, plan->warnings)
		print_warning(*warning);
	LIST_EACH(hint, plan->hints)
		if (!invocation->quiet)
			print_say(RUN_HINT, *hint);
}

static enum run_voice softest_for(const struct invocation *invocation)
{
	return invocation->quiet ? RUN_ASKED : invocation->verbose ? RUN_DETAIL : RUN_HINT;
}

static void notify(const void *listener, enum run_voice voice, const char *text)
{
	if (voice >= softest_for(listener))
		print_on_stderr(voice == RUN_WARNING, text);
}

static struct run_request request_for(const struct invocation *invocation)
{
	return (struct run_request){.policy = invocation->policy,
				    .listener = invocation,
				    .softest = softest_for(invocation),
				    .announce = announce,
				    .notify = notify,
				    .repeat = notify_say};
}

/* In a terminal, the command's own words tell of it. */
static void notify_of_failed_start(int wait_status)
{
	AUTO_ARENA struct arena arena = {0};

	notify_say(arena_format(
		&arena, "the command %s at its start; run it in a terminal to read its messages",
		program_describe_end(&arena, wait_status)));
}

static int conclude(const struct run_outcome *outcome)
{
	if (run_has_failed_at_start(outcome))
		notify_of_failed_start(outcome->wait_status);
	if (*outcome->detached_id)
		puts(outcome->detached_id);
	if (outcome->reason == END_TIMEOUT || outcome->reason == END_CPU)
		return STATUS_TIMEOUT;
	if (outcome->reason == END_MEMORY)
		return STATUS_SIGNAL_BASE + SIGKILL;
	if (outcome->reason == END_OUTPUT)
		return STATUS_OUTPUT;
	/* Its output may have been dropped. */
	if (outcome->reason == END_CANCELLED && outcome->wait_status == 0)
		return STATUS_SIGNAL_BASE + SIGTERM;
	/* A shell leaves a loop on Ctrl-C only if its child died of it. It still shows 130. */
	if (outcome->interrupted)
		signals_suffer(SIGINT);
	return status_of_wait(outcome->wait_status);
}

static int run(const struct invocation *invocation, struct error *err)
{
	const struct run_request request = request_for(invocation);
	struct run_outcome outcome = {0};

	if (invocation->sandbox)
		TRY(run_enter(invocation->sandbox, invocation->policy, &outcome, err));
	else if (run_policy(&request, &outcome, err) < 0)
		return obstacles_add(invocation->policy, err);
	if (invocation->sandbox && outcome.reason &&
	    !policy_get(invocation->policy, OPTION_STATUS_FD)) {
		AUTO_ARENA struct arena arena = {0};

		notify(invocation, RUN_HINT,
		       arena_format(&arena, "the command has hit a limit: %s",
				    outcome_reason(&outcome)));
	}
	return conclude(&outcome);
}

const struct command command_exec = {
	.name = "exec",
	.usage = "[OPTIONS] [--] [COMMAND [ARG...]]",
	.summary = "Run a command (by default $SHELL) in a new sandbox.",
	.takes_policy = true,
	.takes_operands = true,
	.has_events = true,
	.run = run,
};

static bool is_for_one_command(enum option_id id)
{
	return option_table[id].is_for_one_command;
}

const struct command command_enter = {
	.name = "enter",
	.usage = "[OPTIONS] NAME [--] [COMMAND [ARG...]]",
	.summary = "Run a command in a running sandbox, under all its restrictions.",
	.takes_operands = true,
	.takes_sandbox = true,
	.takes_policy = true,
	.has_events = true,
	.offers = is_for_one_command,
	.run = run,
};

/* The hints are about the wide sandbox, which the user has not chosen. */
static void announce_trial(const void *listener, const struct plan *plan)
{
	struct plan shown = *plan;

	shown.hints = (text_list){0};
	announce(listener, &shown);
}

static int learn(const struct invocation *invocation, struct error *err)
{
	const char *file = invocation->flags[0].given;
	struct run_request request = request_for(invocation);
	struct run_outcome outcome = {0};

	if (!file || !*file) {
		error_set(err, EINVAL, "learn: no file is named for the profile");
		return error_remedy(err, "write fortify learn -o FILE -- COMMAND");
	}
	request.announce = announce_trial;
	TRY(learn_profile(file, invocation->policy, request, &outcome, err));
	return conclude(&outcome);
}

const struct command command_learn = {
	.name = "learn",
	.usage = "-o FILE [OPTIONS] [--] COMMAND [ARG...]",
	.summary = "Run a command that you trust, and write the profile that it needs.",
	.takes_policy = true,
	.takes_operands = true,
	.flags = (const struct flag[]){{.name = "output",
					.letter = 'o',
					.placeholder = "FILE",
					.help = "write the profile here, or add to it"},
				       {0}},
	.run = learn,
};
