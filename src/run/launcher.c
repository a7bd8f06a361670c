#include "run/launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/time.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/signals.h"
#include "feature/gateway/serve.h"
#include "run/covers/nested.h"
#include "run/detach.h"
#include "run/engine.h"

enum {
	KILL_AFTER_MS = 2000, /* Init takes a second to end a sandbox. */
	HURRIED_PATIENCE_MS = 1000,
	LIST_AGAIN_MS = 10,
};

/* The places in the poll set. */
enum {
	JOB,
	INIT = JOB + JOB_POLL_COUNT,
	COVERS,
	GUARD = COVERS + COVER_WATCH_POLL_COUNT,
	INSPECTOR,
	NETWORK,
	SOUND,
	OUTSIDE,
	GIT,
	OUTPUT,
	REPORT,
	SIDECARS = REPORT + REPORT_POLL_COUNT,
	GRANTS = SIDECARS + SIDECARS_POLL_COUNT,
	CONTROL = GRANTS +
		  GRANTS_POLL_COUNT, /* Last: poll() takes no more places than RLIMIT_NOFILE. */
	POLL_COUNT = CONTROL + CONTROL_POLL_COUNT
};

static int prepare(struct launcher *launcher, struct launch *launch, struct plan *plan,
		   struct error *err)
{
	*launcher = (struct launcher){
		launch,
		plan,
		.sandbox = SANDBOX_NONE,
		.sidecars = {plan, &launch->report},
		.network.socket = -1,
		.sound = {plan, &launch->report, &launcher->helpers, -1, -1},
		.outside = {plan, &launch->report, -1, {&launcher->network}},
		.guard = {-1, .inspector = {plan, &launch->report, &launcher->helpers}},
		.covers = {plan, &launcher->sandbox, &launch->report, {&launcher->host, -1}, -1},
		.git = {plan, &launch->report, -1},
		.grants = {plan, &launch->facts, &launcher->host, &launcher->sandbox,
			   &launcher->network, &launcher->helpers},
		.control = {&launcher->grants, &launcher->job, launch->report.request->policy,
			    &launch->report.news},
		.wayland_lifeline = -1,
		.output = -1,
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
	if (plan->spec.limits.timeout_ms)
		launcher->kill_at =
			launcher->started_at + plan->spec.limits.timeout_ms + KILL_AFTER_MS;
	events_started(&launch->report.events, plan->id, plan->engine);
	if (plan->detaches)
		detach_succeed(&launch->caller, plan->id, launcher->host.entry.log);
	cover_watch_start(&launcher->covers);
}

static void note_usage(struct run_outcome *outcome, const struct message *message)
{
	struct rusage usage;

	memcpy(&usage, message->data, sizeof(usage));
	timeradd(&usage.ru_utime, &usage.ru_stime, &usage.ru_utime);
	outcome->cpu_ms = (int64_t)usage.ru_utime.tv_sec * 1000 + usage.ru_utime.tv_usec / 1000;
	outcome->peak_bytes = (int64_t)usage.ru_maxrss * 1024;
}

/* The command may have taken init over by now, so what it says is only ever passed on. */
static int hear_init(struct launcher *launcher, struct error *err)
{
	struct message message;
	struct error ignored;

	TRY(message_receive(launcher->sandbox.socket, messages_from_init, PHASE_RUNNING, &message,
			    err));
	if (message.type == INIT_USAGE)
		note_usage(launcher->launch->outcome, &message);
	if (message.type == INIT_TIMEOUT && !launcher->job.has_exited)
		launcher->launch->outcome->timed_out = launcher->job.is_hurried = true;
	/* Newer portals refuse a sandbox whose process is gone, and other commands may run on. */
	if (message.type == INIT_EXITED && !launcher->job.has_exited &&
	    launcher->plan->spec.shows_command)
		lease_describe_instance(launcher->plan->proxy.instance, launcher->sandbox.init,
					&ignored);
	job_hear(&launcher->job, &message);

	return 0;
}

static void begin_end(struct launcher *launcher)
{
	const int64_t deadline = clock_milliseconds() + KILL_AFTER_MS;

	if (!launcher->kill_at || deadline < launcher->kill_at)
		launcher->kill_at = deadline;
	launcher->was_ended = launcher->job.is_hurried = true;
	job_tell(&launcher->job, INIT_END, 0);
}

/* Returns the timeout. */
static int watch(const struct launcher *launcher, struct pollfd polled[POLL_COUNT])
{
	int timeout = job_watch(&launcher->job, polled + JOB);

	polled[INIT] = (struct pollfd){launcher->sandbox.socket, POLLIN};
	polled[GUARD] = (struct pollfd){launcher->guard.socket, POLLIN};
	polled[NETWORK] = (struct pollfd){launcher->network.socket, POLLIN};
	polled[SOUND] =
		(struct pollfd){MAX(launcher->sound.listener, launcher->sound.socket), POLLIN};
	polled[GIT] = (struct pollfd){launcher->git.notices, POLLIN};
	polled[OUTPUT] = (struct pollfd){launcher->output, POLLIN};
	report_watch(&launcher->launch->report, polled + REPORT);
	sidecars_watch(&launcher->sidecars, polled + SIDECARS);
	timeout = cover_watch_prepare(&launcher->covers, polled + COVERS, timeout);
	timeout = inspector_watch(&launcher->guard.inspector, polled + INSPECTOR, timeout);
	timeout = outside_watch(&launcher->outside, polled + OUTSIDE, timeout);
	timeout = grants_watch(&launcher->grants, polled + GRANTS, timeout);
	timeout = control_watch(&launcher->control, polled + CONTROL, timeout);
	return clock_sooner(clock_sooner(timeout, launcher->list_at), launcher->kill_at);
}

static bool copy_output(struct launcher *launcher)
{
	return detach_copy_output(&launcher->output, &launcher->host.entry,
				  launcher->plan->log_size, &launcher->launch->report);
}

static void attend_to_helpers(struct launcher *launcher, const struct pollfd polled[POLL_COUNT])
{
	helpers_reap(&launcher->helpers);
	sidecars_attend(&launcher->sidecars, polled + SIDECARS);
	inspector_attend(&launcher->guard.inspector, polled + INSPECTOR);
	if (polled[GUARD].revents)
		guard_reports_hear(&launcher->guard);
	if (polled[NETWORK].revents)
		network_attend(&launcher->network);
	if (polled[SOUND].revents)
		sound_attend(&launcher->sound);
	outside_attend(&launcher->outside, polled + OUTSIDE);
	if (polled[GIT].revents)
		git_watch_attend(&launcher->git);
	if (polled[OUTPUT].revents)
		copy_output(launcher);
	report_flush(&launcher->launch->report);
}

static int attend_to_requests(struct launcher *launcher, const struct pollfd polled[POLL_COUNT],
			      struct error *err)
{
	const int has_new_mounts = grants_attend(&launcher->grants, polled + GRANTS, err);

	TRY(has_new_mounts);
	if (has_new_mounts) {
		cover_watch_start(&launcher->covers);
		inspector_restart(&launcher->guard.inspector);
	}
	control_attend(&launcher->control, polled + CONTROL);
	if (launcher->control.was_asked_to_end && !launcher->was_ended)
		begin_end(launcher);
	if (launcher->list_at && clock_until(launcher->list_at) == 0)
		list(launcher);
	return 0;
}

/* Returns when the sandbox has ended, or must. */
static int supervise(struct launcher *launcher, struct error *err)
{
	struct pollfd polled[POLL_COUNT];

	for (;;) {
		const int timeout = stage_attend(&launcher->launch->stage, watch(launcher, polled));

		if (poll(polled, CONTROL + 1 + launcher->control.client_count, timeout) < 0 &&
		    errno != EINTR)
			return error_errno(err, "cannot wait for the sandbox");

		const bool is_over = polled[INIT].revents & POLLHUP;

		if (!is_over)
			TRY(cover_watch_attend(&launcher->covers, polled + COVERS, err));
		job_attend(&launcher->job, polled + JOB);
		attend_to_helpers(launcher, polled);
		if (polled[INIT].revents && hear_init(launcher, err) < 0)
			return error_may_pass(err->code) ? -err->code : 0;
		TRY(attend_to_requests(launcher, polled, err));
		if (launcher->kill_at && clock_until(launcher->kill_at) == 0 && !is_over) {
			launcher->launch->outcome->timed_out |=
				!launcher->job.has_exited && !launcher->was_ended;
			launcher->job.is_hurried = true;
			job_count_as_killed(&launcher->job);
			return 0;
		}
	}
}

/* A shim kills the guard as soon as init has exited. */
static int check_guard(struct launcher *launcher, struct error *err)
{
	guard_reports_catch_up(&launcher->guard);
	if (!launcher->guard.has_died ||
	    (launcher->job.has_exited && plan_uses_shim(launcher->plan)))
		return 0;
	error_set(err, EPIPE, "%s: the process that watches the command has died",
		  launcher->plan->spec.guard_origin);
	return error_remedy(err, "the sandbox was ended, since that rule would no longer hold");
}

static void end_sandbox(struct launcher *launcher)
{
	struct run_outcome *outcome = launcher->launch->outcome;
	int *wanted = launcher->launch->report.request->mount_namespace;
	struct job *job = &launcher->job;
	struct usage usage = {outcome->cpu_ms, outcome->peak_bytes};
	const int patience = job->is_hurried ? HURRIED_PATIENCE_MS : SPAWN_PATIENCE_MS;
	AUTO_CLOSE int namespace = nested_may_leave_placeholders(launcher->plan)
					   ? fd_take(&launcher->sandbox.mount_namespace)
					   : -1;

	outcome->wall_ms = clock_milliseconds() - launcher->started_at;
	if (wanted && launcher->started_at)
		*wanted = fcntl(namespace >= 0 ? namespace : launcher->sandbox.mount_namespace,
				F_DUPFD_CLOEXEC, 3);
	fd_close(&launcher->sandbox.mount_namespace);
	git_watch_stop(&launcher->git);
	cover_watch_stop(&launcher->covers);
	host_unlist(&launcher->host, launcher->started_at && !launcher->was_ended &&
					     (!job->has_exited || job->wait_status != 0));
	/* Killing init kills the command with it. */
	if (engine_destroy(launcher->plan, &launcher->sandbox, patience))
		job_count_as_killed(job);
	job->socket = -1;
	if (namespace >= 0 && launcher->started_at)
		nested_sweep(launcher->plan, namespace);
	cgroup_measure(&launcher->host.cgroup, &usage);
	outcome->cpu_ms = usage.cpu_ms;
	outcome->peak_bytes = usage.peak_bytes;
	outcome->ran_out_of_memory = usage.ran_out_of_memory && job->wait_status != 0;
}

/* The host comes first: the rest may wait for a terminal, a file system or a server. */
static void clean_up(struct launcher *launcher)
{
	control_stop(&launcher->control);
	outside_stop(&launcher->outside);
	sidecars_stop(&launcher->sidecars);
	gateway_close(launcher->plan);
	fd_close(&launcher->wayland_lifeline);
	launcher->host.is_unsure |= grants_are_busy(&launcher->grants);
	host_release(&launcher->host);
	job_close(&launcher->job);
	while (launcher->output >= 0 && launcher->started_at && copy_output(launcher))
		;
	fd_close(&launcher->output);
	guard_reports_catch_up(&launcher->guard);
	fd_close(&launcher->guard.socket);
	inspector_finish(&launcher->guard.inspector);
	network_stop(&launcher->network);
	sound_stop(&launcher->sound);
	control_close(&launcher->control);
	helpers_end(&launcher->helpers);
	git_watch_close(&launcher->git);
	rescue_report(&launcher->host.rescue, &launcher->launch->report);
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
	const struct plan as_launched = *plan;
	struct launcher launcher;
	int result = prepare(&launcher, launch, plan, err);

	if (result == 0)
		result = launcher_start(&launcher, err);
	if (result == 0) {
		announce_start(&launcher);
		result = supervise(&launcher, err);
	}
	if (result == 0)
		result = check_guard(&launcher, err);
	end_sandbox(&launcher);
	clean_up(&launcher);
	grants_close(&launcher.grants);
	*plan = as_launched;
	if (result < 0 && launch->outcome->ran_out_of_memory)
		return error_set(err, ENOMEM,
				 "the memory limit is too low for the command to start");
	TRY(result);
	if (!launcher.job.has_exited)
		return error_set(err, EPIPE, "the sandbox ended without saying why");
	launch->outcome->wait_status = launcher.job.wait_status;
	launch->outcome->interrupted = job_share_interrupt(&launcher.job);
	return 0;
}
