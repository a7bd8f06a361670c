#include "run/launcher.h"

#include <errno.h>
#include <fcntl.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/late_close.h"
#include "base/signals.h"
#include "run/covers/nested.h"
#include "run/detach.h"
#include "run/engine.h"

enum {
	KILL_AFTER_MS = 1000, /* Beyond the grace. */
	HURRIED_PATIENCE_MS = 1000,
	LIST_AGAIN_MS = 10,
};

static int prepare(struct launcher *launcher, struct launch *launch, struct plan *plan,
		   struct error *err)
{
	*launcher = (struct launcher){
		.launch = launch,
		.plan = plan,
		.report = &launch->report,
		.features.items = plan->features.items,
		.sandbox = SANDBOX_NONE,
		.sidecars = {.launcher = launcher, .plan = plan, .report = &launch->report},
		.covers = {.plan = plan,
			   .sandbox = &launcher->sandbox,
			   .report = &launch->report,
			   .placeholders = {.host = &launcher->host, .socket = -1},
			   .socket = -1,
			   .notices = -1},
		.grants = {.launcher = launcher,
			   .plan = plan,
			   .facts = &launch->facts,
			   .host = &launcher->host,
			   .sandbox = &launcher->sandbox,
			   .helpers = &launcher->helpers},
		.control = {.grants = &launcher->grants,
			    .job = &launcher->job,
			    .policy = launch->report.request->policy,
			    .feed = &launch->report.feed},
	};
	*launch->outcome = (struct run_outcome){.cpu_ms = -1, .peak_bytes = -1};
	grants_open(&launcher->grants, launch->report.request->policy);
	return job_open(&launcher->job, !plan->detaches, plan->spec.command.new_session, err);
}

static void list(struct launcher *launcher)
{
	launcher->list_at = host_list(&launcher->host, &launcher->grants.policy, launcher->plan)
				    ? 0
				    : clock_milliseconds() + LIST_AGAIN_MS;
}

static void announce_start(struct launcher *launcher)
{
	struct launch *launch = launcher->launch;
	const struct plan *plan = launcher->plan;

	/* Not earlier, when both processors of a small machine have work. */
	if (!launcher->host.is_listed && !launch->report.request->set_up_only)
		list(launcher);
	if (plan->spec.limits.whole.timeout_ms)
		launcher->kill_at = launcher->started_at + plan->spec.limits.whole.timeout_ms +
				    plan->spec.limits.whole.grace_ms + KILL_AFTER_MS;
	events_started(&launch->report.events, plan->id, plan->engine);
	if (plan->detaches)
		detach_succeed(&launch->caller, plan->id, launcher->log.writing);
	cover_watch_start(&launcher->covers);
}

/* The command may have taken init over by now, so what it says is only ever passed on. */
static int hear_init(void *self, struct error *err)
{
	struct launcher *launcher = self;
	AUTO_MESSAGE struct message message;

	if (message_receive(launcher->sandbox.socket, messages_from_init, PHASE_RUNNING, &message,
			    err) < 0)
		return error_may_pass(err->code) ? -err->code : LOOP_END;
	FEATURES_TRY(launcher->features, hear, launcher, &message, err);
	outcome_hear(launcher->launch->outcome, &message);
	job_hear(&launcher->job, &message);
	return 0;
}

static void expect_end(struct launcher *launcher)
{
	const int64_t deadline =
		clock_milliseconds() + launcher->plan->spec.limits.whole.grace_ms + KILL_AFTER_MS;

	if (!launcher->kill_at || deadline < launcher->kill_at)
		launcher->kill_at = deadline;
}

static void begin_end(struct launcher *launcher)
{
	launcher->was_ended = launcher->job.is_hurried = true;
	job_tell(&launcher->job, INIT_END, 0);
}

static int list_again(void *launcher, struct error *err)
{
	list(launcher);
	return 0;
}

/* An init that has hung up has last words to be heard first. */
static int give_up_on_init(void *self, struct error *err)
{
	struct launcher *launcher = self;

	if (launcher->sandbox.hang_up.revents)
		return 0;
	if (!launcher->job.has_exited && !launcher->was_ended && !launcher->launch->outcome->reason)
		launcher->launch->outcome->reason = END_TIMEOUT;
	launcher->job.is_hurried = true;
	job_count_as_killed(&launcher->job);
	return LOOP_END;
}

static int finish_turn(void *self, struct error *err)
{
	struct launcher *launcher = self;

	helpers_reap(&launcher->helpers);
	if (launcher->control.was_asked_to_end && !launcher->was_ended)
		begin_end(launcher);
	if (launcher->was_ended || launcher->job.is_ending)
		expect_end(launcher);
	return 0;
}

/* All that a launcher waits for while its command runs. */
static void watch(struct loop *loop, void *self)
{
	struct launcher *launcher = self;

	launcher->sandbox.hang_up = (struct pollfd){.fd = launcher->sandbox.socket};
	loop_poll(loop, &launcher->sandbox.hang_up);
	cover_watch_prepare(&launcher->covers, loop);
	job_watch(&launcher->job, loop);
	sidecars_watch(&launcher->sidecars, loop);
	FEATURES_CALL(launcher->features, watch, launcher, loop);
	output_log_watch(&launcher->log, loop);
	report_watch(launcher->report, loop);
	loop_watch(loop, launcher->sandbox.socket, POLLIN, hear_init, launcher);
	grants_watch(&launcher->grants, loop);
	control_watch(&launcher->control, loop);
	loop_at(loop, launcher->list_at, list_again, launcher);
	loop_always(loop, finish_turn, launcher);
	loop_at(loop, launcher->kill_at, give_up_on_init, launcher);
}

/* Returns when the sandbox has ended, or must. */
static int supervise(struct launcher *launcher, struct error *err)
{
	launcher->report->terminal = &launcher->job.terminal;
	TRY(loop_run(watch, launcher, err));
	/* The log ends with the sandbox. Other readers must not delay its end. */
	if (launcher->plan->detaches)
		job_await_output(&launcher->job, &launcher->log);
	FEATURES_TRY(launcher->features, conclude, launcher, err);
	return 0;
}

void launcher_follow_grant(struct launcher *launcher)
{
	cover_watch_start(&launcher->covers);
	FEATURES_CALL(launcher->features, follow_grant, launcher);
}

static void end_sandbox(struct launcher *launcher)
{
	struct run_outcome *outcome = launcher->launch->outcome;
	int *wanted = launcher->launch->report.request->mount_namespace;
	struct job *job = &launcher->job;
	struct cgroup_usage usage = {.cpu_ms = outcome->cpu_ms, .peak_bytes = outcome->peak_bytes};
	const int patience = job->is_hurried ? HURRIED_PATIENCE_MS : SPAWN_PATIENCE_MS;
	AUTO_CLOSE int namespace = nested_may_leave_placeholders(launcher->plan)
					   ? fd_take(&launcher->sandbox.mount_namespace)
					   : -1;

	outcome->wall_ms = clock_milliseconds() - launcher->started_at;
	if (wanted && launcher->started_at)
		*wanted = fcntl(namespace >= 0 ? namespace : launcher->sandbox.mount_namespace,
				F_DUPFD_CLOEXEC, 3);
	fd_close(&launcher->sandbox.mount_namespace);
	cover_watch_stop(&launcher->covers);
	if (launcher->started_at)
		output_log_stop(&launcher->log, launcher->report);
	host_unlist(&launcher->host, launcher->started_at && !launcher->was_ended &&
					     (!job->has_exited || job->wait_status != 0 ||
					      outcome->reason == END_OUTPUT));
	/* Killing init kills the command with it. */
	if (engine_destroy(launcher->plan, &launcher->sandbox, patience))
		job_count_as_killed(job);
	job->socket = -1;
	late_close(&launcher->covers.notices);
	if (namespace >= 0 && launcher->started_at)
		nested_sweep(launcher->plan, namespace);
	cgroup_measure(&launcher->host.cgroup, &usage);
	outcome->cpu_ms = usage.cpu_ms;
	outcome->peak_bytes = usage.peak_bytes;
	if (!outcome->reason && !outcome->has_exited && usage.ran_out_of_memory)
		outcome->reason = END_MEMORY;
}

/* The host comes first: the rest may wait for a terminal, a file system or a server. */
static void clean_up(struct launcher *launcher)
{
	control_stop(&launcher->control);
	sidecars_stop(&launcher->sidecars);
	launcher->host.is_unsure |= grants_are_busy(&launcher->grants);
	host_undo(&launcher->host);
	FEATURES_CALL_BACKWARDS(launcher->features, stop, launcher);
	host_release(&launcher->host);
	if (launcher->started_at)
		job_await_output(&launcher->job, NULL);
	job_close(&launcher->job);
	report_lose_terminal(launcher->report);
	output_log_close(&launcher->log, launcher->started_at, launcher->job.is_hurried);
	FEATURES_CALL_BACKWARDS(launcher->features, finish, launcher);
	control_close(&launcher->control);
	helpers_end(&launcher->helpers);
	launcher->launch->is_hurried = launcher->job.is_hurried;
}

void launcher_announce(struct launch *launch, const struct plan *plan)
{
	const struct run_request *request = launch->report.request;

	launch->owes_announcement = false;
	signals_allow_ending();
	request->announce(request->listener, plan);
	signals_block_all();
}

int launcher_run(struct launch *launch, struct plan *plan, struct error *err)
{
	const mount_list as_launched = plan->spec.mounts;
	struct launcher launcher;
	int result = prepare(&launcher, launch, plan, err);

	if (result == 0)
		result = launcher_start(&launcher, err);
	if (result == 0) {
		announce_start(&launcher);
		result = supervise(&launcher, err);
	}

	end_sandbox(&launcher);
	clean_up(&launcher);
	late_close(&launcher.sandbox.tmpfs);
	grants_close(&launcher.grants);
	parts_free(&launcher.parts);
	plan->spec.mounts = as_launched;
	if (result < 0 && launch->outcome->reason == END_MEMORY)
		return error_set(err, ENOMEM,
				 "the memory limit is too low for the command to start");
	TRY(result);
	TRY(job_check_output(&launcher.job, err));
	if (!launcher.job.has_exited)
		return error_set(err, EPIPE, "the sandbox ended without saying why");
	launch->outcome->wait_status = launcher.job.wait_status;
	launch->outcome->interrupted = job_share_interrupt(&launcher.job);
	return 0;
}
