#include "run/run.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/signals.h"
#include "probe/probe.h"
#include "run/covers/full_disk.h"
#include "run/detach.h"
#include "run/diagnose.h"
#include "run/engine.h"
#include "run/ids/maps.h"
#include "run/join.h"
#include "run/launcher.h"

int run_adopt_process(bool *has_swept, struct error *err)
{
	/* While SIGCHLD is ignored, the kernel reaps children and their status is lost. */
	signal(SIGCHLD, SIG_DFL);
	process_note_parent();
	TRY(fd_fill_standard(0, err));
	*has_swept = host_sweep();
	return 0;
}

int run_make_plan(const struct policy *policy, struct facts *facts, struct plan *plan,
		  struct error *err)
{
	TRY(plan_build(policy, facts, plan, err));
	TRY(probe_covers(policy, plan, facts, err));
	full_disk_move_covers(facts);
	TRY(plan_cover(policy, facts, plan, err));
	FEATURES_TRY(plan->features, check, facts, plan, err);
	return 0;
}

enum {
	MOST_ATTEMPTS = 20,
	JOIN_PATIENCE_MS = 30000,
	JOIN_AGAIN_MS = 10,
	START_MS = 10000,
};

/* Whether root's shares can be ID-mapped shows only in trying. If not, the plan changes. */
static int plan_without_id_mapping(const struct policy *policy, struct facts *facts,
				   struct plan *plan, struct error *err)
{
	if (err->kind != ERROR_ID_MAPPING || facts->root.why_unmapped)
		return -err->code;
	facts->root.why_unmapped = arena_text(&facts->arena, err->text);
	plan_free(plan);
	TRY(run_make_plan(policy, facts, plan, err));
	if (!plan->is_tentative || !plan->why_closed || facts->landlock_abi == 0)
		return 0;
	probe_for_landlock(facts, arena_text(&facts->arena, plan->why_closed));
	plan_free(plan);
	return run_make_plan(policy, facts, plan, err);
}

static int run_plan(struct launch *launch, struct plan *plan, bool is_news, struct error *err)
{
	const struct run_request *request = launch->report.request;

	if (request->set_up_only)
		plan->spec.command.words.count = 0;
	else if (is_news && !plan->is_tentative)
		request->announce(request->listener, plan);
	if (is_news)
		launch->owes_announcement = plan->is_tentative && !request->set_up_only;

	FEATURES_TRY(plan->features, enter, launch, plan, err);

	/* From here on, signals wait for the command, so that none keeps us from cleaning up. */
	signals_block_all();
	return launcher_run(launch, plan, err);
}

/* Whether ERR has shown something of the host that another plan can allow for. */
static bool learn_of_host(struct launch *launch, const struct plan *plan, const struct error *err)
{
	LIST_EACH(feature, plan->features)
		if ((*feature)->give_way && (*feature)->give_way(launch, plan, err))
			return true;
	return err->kind == ERROR_HOST_CHANGED ||
	       full_disk_give_way(&launch->report, plan, &launch->facts, err);
}

/* The host does not stand still between our look at a path and our use of it. */
static int run_until_plan_fits(struct launch *launch, struct plan *plan, bool is_news,
			       struct error *err)
{
	const struct policy *policy = launch->report.request->policy;
	int result = run_plan(launch, plan, is_news, err);

	for (int attempt = 1; result < 0 && attempt < MOST_ATTEMPTS; attempt++) {
		const bool has_host_changed = learn_of_host(launch, plan, err);

		if (has_host_changed || engine_give_way(policy, plan, &launch->facts, err)) {
			signals_allow_ending();
			plan_free(plan);
			probe_matches_again(&launch->facts);
			TRY(run_make_plan(policy, &launch->facts, plan, err));
		} else {
			TRY(plan_without_id_mapping(policy, &launch->facts, plan, err));
		}
		result = run_plan(launch, plan, !has_host_changed, err);
	}
	return result;
}

/* Only one launch can take the name. The others join it, or wait for one that is ending to be gone.
 */
static int join_or_run(struct launch *launch, struct plan *plan, struct error *err)
{
	const struct run_request *request = launch->report.request;
	const int64_t deadline = clock_milliseconds() + JOIN_PATIENCE_MS;

	if (!plan->joins)
		return run_until_plan_fits(launch, plan, true, err);
	request->announce(request->listener, plan);
	for (;;) {
		int result = join_running(launch, plan, err);

		if (result == 0)
			result = run_until_plan_fits(launch, plan, false, err);
		if (result >= 0 || err->kind != ERROR_NAME_TAKEN || clock_until(deadline) == 0)
			return result;
		signals_allow_ending();
		poll(NULL, 0, JOIN_AGAIN_MS);
	}
}

static int plan_and_run(struct launch *launch, struct error *err)
{
	const struct run_request *request = launch->report.request;
	struct facts *facts = &launch->facts;
	AUTO_PLAN struct plan plan = {0};

	TRY(probe_facts(request->policy, facts, err));
	FEATURES_TRY(facts->features, prepare, request->policy, facts, false, err);
	TRY(run_make_plan(request->policy, facts, &plan, err));

	const int result = join_or_run(launch, &plan, err);

	FEATURES_CALL(launch->facts.features, leave, launch);
	if (result < 0) {
		/* All is cleaned up. What is left can stall: looking for the cause, and saying it.
		 */
		report_drain(&launch->report, launch->is_hurried);
		signals_drop_ending();
		signals_allow_ending();
		return diagnose_failure(facts, &plan, err);
	}
	report_minor_refusals(&launch->report, launch->outcome->wait_status != 0);

	const char *hint = diagnose_exit(facts, &plan, launch->outcome);

	if (hint)
		report_say(&launch->report, RUN_HINT, hint);
	report_own_up_to_losses(&launch->report);
	events_exited(&launch->report.events, launch->outcome);
	return 0;
}

int run_policy(const struct run_request *request, struct run_outcome *outcome, struct error *err)
{
	struct launch launch = {.outcome = outcome, .caller = -1};

	*outcome = (struct run_outcome){0};
	TRY(report_open(&launch.report, request, err));
	if (policy_get(request->policy, OPTION_DETACH))
		TRY(detach_fork(request->policy, &launch.caller, outcome, err));
	if (*outcome->detached_id)
		return 0;
	if (policy_starts_init_early(request->policy))
		launch.early = early_start();

	int result = plan_and_run(&launch, err);

	early_dismiss(&launch.early);
	facts_free(&launch.facts);
	parts_free(&launch.parts);
	report_close(&launch.report, launch.is_hurried);
	if (result < 0 && launch.caller >= 0)
		detach_fail(launch.caller, err);
	return result;
}

bool run_has_failed_at_start(const struct run_outcome *outcome)
{
	const int status = outcome->wait_status;
	const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;

	return status != 0 && outcome->reason == END_BY_ITSELF && outcome->wall_ms <= START_MS &&
	       (!signal || signal == SIGABRT || signal == SIGTRAP || signal == SIGSEGV);
}

bool run_report_failure(const struct policy *policy, const struct error *failure, int status)
{
	struct events events;
	struct error ignored;

	if (events_open(&events, policy, &ignored) < 0 || events.outlet.fd < 0)
		return false;
	events_failed(&events, failure, status);
	events_close(&events);
	return events.outlet.fd > STDERR_FILENO && !events.outlet.is_broken && !events.outlet.error;
}

/* Which engine works shows only in trying: here with an empty sandbox, in which nothing runs. */
static void rehearse_engines(const struct setting *engine, struct facts *facts)
{
	AUTO_POLICY struct policy bare = {0};
	const struct run_request request = {.policy = &bare, .set_up_only = true};
	struct launch launch = {.outcome = &(struct run_outcome){0}, .caller = -1};
	const struct engine_facts *found = &launch.facts.engine;
	struct error ignored;
	sigset_t mask;

	if (policy_add(&bare, OPTION_ENGINE, engine->text, NULL, &ignored) < 0 ||
	    report_open(&launch.report, &request, &ignored) < 0)
		return;
	sigprocmask(SIG_SETMASK, NULL, &mask);
	plan_and_run(&launch, &ignored);
	report_close(&launch.report, false);
	sigprocmask(SIG_SETMASK, &mask, NULL);
	facts->engine.borrows_proc = found->borrows_proc;
	if (found->why_not)
		probe_for_landlock(facts, arena_text(&facts->arena, found->why_not));
	facts_free(&launch.facts);
	parts_free(&launch.parts);
}

int run_foresee(const struct policy *policy, struct facts *facts, struct plan *plan,
		struct error *err)
{
	const struct setting *engine = policy_get(policy, OPTION_ENGINE);

	TRY(probe_facts(policy, facts, err));
	FEATURES_TRY(facts->features, prepare, policy, facts, true, err);
	if (engine && engine->number == ENGINE_AUTO)
		rehearse_engines(engine, facts);
	TRY(run_make_plan(policy, facts, plan, err));
	if (id_maps_rehearse(plan, err) == 0 || err->kind != ERROR_ID_MAPPING)
		return 0;
	return plan_without_id_mapping(policy, facts, plan, err);
}
