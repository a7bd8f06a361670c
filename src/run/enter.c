/* The outer end of `fortify enter`: it does for an entered command what the launcher does for the
 * first. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/path.h"
#include "base/signals.h"
#include "probe/probe.h"
#include "run/control_protocol.h"
#include "run/descriptors.h"
#include "run/diagnose.h"
#include "run/enter.h"
#include "run/events.h"
#include "run/job.h"
#include "run/remote.h"
#include "run/spawn.h"

struct visitor {
	struct job *job;
	struct run_outcome *outcome;
};

struct entered {
	struct events events;
	const char *id;
	enum engine engine;
};

int enter_describe_visit(int socket, const struct visit *visit, unsigned int flags)
{
	if (message_give_fd(socket, INIT_COMMAND, (int)flags, fd_from_words(&visit->command)) < 0)
		return -1;
	if (visit->variables.count > 0 &&
	    message_give_fd(socket, INIT_VARIABLES, 0, fd_from_words(&visit->variables)) < 0)
		return -1;
	if (visit->directory &&
	    message_give_fd(socket, INIT_DIRECTORY, 0,
			    fd_from_bytes(visit->directory, strlen(visit->directory))) < 0)
		return -1;
	return visit->limits ? message_send_data(socket, INIT_LIMITS, 0, visit->limits,
						 sizeof(*visit->limits))
			     : 0;
}

static int send_command(const struct job *job, const struct visit *visit)
{
	const struct init_request request = {
		.flags = job->terminal.fds | (getpgrp() == getpid() ? COMMAND_LEADS_GROUP : 0),
		.pipes = job->copier.pipes,
		.output = -1};

	if (enter_describe_visit(job->socket, visit,
				 request.flags | (visit->wants_usage ? 0 : COMMAND_UNMEASURED)) <
		    0 ||
	    spawn_send_standard_fds(&request, job->socket, INIT_DESCRIPTOR) < 0)
		return -1;
	return message_send(job->socket, INIT_PROCEED, 0);
}

static int start(struct job *job, const struct visit *visit, struct error *err)
{
	struct message message;

	/* If the guest has given up, its own words are waiting on the socket. */
	if (send_command(job, visit) < 0 && errno != EPIPE && errno != ECONNRESET)
		return error_errno(err, "cannot hand the command to the sandbox");
	copier_let_go(&job->copier);
	for (;;) {
		TRY(job_await_message(job, PHASE_ENTERING, &message, err));
		if (message.type == INIT_STARTED)
			break;
		job_take_terminal(job, message.fd);
	}
	job_begin(job);
	descriptors_let_go(&(struct spec_command){0});
	if (visit->on_start)
		visit->on_start(visit->context);
	return 0;
}

static int hear_guest(void *self, struct error *err)
{
	const struct visitor *visitor = self;
	struct job *job = visitor->job;
	struct message message;

	if (message_receive(job->socket, messages_from_init, PHASE_VISITING, &message, err) < 0)
		return error_may_pass(err->code) ? -err->code : LOOP_END;
	outcome_hear(visitor->outcome, &message);
	job_hear(job, &message);
	return 0;
}

static void watch(struct loop *loop, void *self)
{
	struct visitor *visitor = self;

	job_watch(visitor->job, loop);
	loop_watch(loop, visitor->job->socket, POLLIN, hear_guest, visitor);
}

int enter_visit(const struct visit *visit, int socket, int answer, struct run_outcome *outcome,
		struct error *err)
{
	struct job job;

	if (answer & ENTER_OTHER_UID)
		descriptors_open_to_other_uids(&(struct spec_command){0});
	signals_block_all();

	int result = job_open(&job, true, answer & ENTER_NEW_SESSION, err);

	*outcome = (struct run_outcome){.wall_ms = -1, .cpu_ms = -1, .peak_bytes = -1};
	job.socket = socket;
	if (result == 0 && visit->policy)
		result = job_restrict(&job, visit->policy, -1, &outcome->reason, err);
	if (result == 0)
		result = start(&job, visit, err);
	if (result == 0)
		result = loop_run(watch, &(struct visitor){.job = &job, .outcome = outcome}, err);
	job_count_as_killed(&job);
	fd_close(&socket);
	job.socket = -1;
	if (result == 0)
		job_await_output(&job, NULL);
	job_close(&job);
	if (result == 0)
		result = job_check_output(&job, err);
	outcome->wait_status = job.wait_status;
	outcome->interrupted = result == 0 && job_share_interrupt(&job);
	return result;
}

static int choose_directory(const struct policy *policy, struct facts *facts,
			    const char **directory, struct error *err)
{
	const struct setting *asked = policy_get(policy, OPTION_CHDIR);

	if (!asked)
		return 0;
	*directory = path_absolute(&facts->arena, asked->text, facts->caller.directory,
				   facts->caller.home);
	if (!*directory)
		return error_set(err, ENOENT, "%s: the working directory no longer exists",
				 policy_describe(&facts->arena, asked));
	return 0;
}

static void announce_start(void *context)
{
	struct entered *entered = context;

	events_started(&entered->events, entered->id, entered->engine);
}

static int enter(const char *name, const struct policy *policy, struct entered *entered,
		 struct run_outcome *outcome, struct error *err)
{
	const text_list *command = &policy->command;
	const bool has_options = policy->setting_count > 0;
	AUTO_FACTS struct facts facts = {0};
	const struct command_limits limits = plan_command_limits(policy);
	struct visit visit = {.command = *command,
			      .limits = has_options ? &limits : NULL,
			      .wants_usage = policy_get(policy, OPTION_STATUS_FD),
			      .policy = policy,
			      .on_start = announce_start,
			      .context = entered};
	text_list own_variables = {0};
	int socket = -1;

	TRY(descriptors_check_standard(err));
	if (has_options)
		probe_caller(&(struct policy){0}, &facts);
	TRY(choose_directory(policy, &facts, &visit.directory, err));

	const int answer =
		remote_enter(&facts.arena, name, &entered->id, &own_variables, &socket, err);

	TRY(answer);
	entered->engine = answer & ENTER_LANDLOCK ? ENGINE_LANDLOCK : ENGINE_NAMESPACES;
	if (has_options)
		visit.variables =
			plan_entered_variables(&facts.arena, policy, &facts, &own_variables);
	if (enter_visit(&visit, socket, answer, outcome, err) == 0)
		return 0;
	signals_drop_ending();
	signals_allow_ending();
	return err->kind == ERROR_EXEC && err->code == ENOENT && command->count > 0
		       ? diagnose_entry(name, command->items[0], err)
		       : -err->code;
}

int run_enter(const char *name, const struct policy *policy, struct run_outcome *outcome,
	      struct error *err)
{
	struct entered entered;

	TRY(plan_check_status(policy, err));
	TRY(events_open(&entered.events, policy, err));

	const int result = enter(name, policy, &entered, outcome, err);

	if (result == 0)
		events_exited(&entered.events, outcome);
	events_close(&entered.events);
	return result;
}
