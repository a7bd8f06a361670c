#include "base/signals.h"
#include "base/stall.h"
#include "base/text.h"
#include "feature/checkout/run.h"
#include "feature/git/git.h"
#include "feature/list.h"
#include "run/launcher.h"

struct exit_report {
	const struct plan *plan; /* NULL until a sandbox is started. */
	text_list lines;
};

struct left_reports {
	text_list lines;
};

DECLARE_PART(launch, exit_report);
DECLARE_PART(facts, left_reports);

static bool is_watched(const struct policy *policy, const struct facts *facts)
{
	return policy_get(policy, OPTION_SNAPSHOT) ||
	       (policy_service(policy, OPTION_PROTECT_GIT) && git_facts(facts)->top);
}

/* What a killed launcher has left must not pass for the user's own. */
static int recover(const struct policy *policy, struct facts *facts, bool foresees,
		   struct error *err)
{
	if (!foresees && is_watched(policy, facts))
		checkouts_each_left(&facts->arena, checkouts_directory(facts), checkout_finish_left,
				    &left_reports_to_fill(facts)->lines);
	return 0;
}

static void say_all(struct report *report, text_list *lines)
{
	LIST_EACH(line, *lines)
		report_say(report, RUN_WARNING, *line);
	lines->count = 0;
}

/* Here a signal can still end us, which a first snapshot is long enough for. */
static int enter(struct launch *launch, const struct plan *plan, struct error *err)
{
	const struct run_request *request = launch->report.request;
	struct facts *facts = &launch->facts;
	struct checkout *checkout = checkout_to_fill(facts);

	say_all(&launch->report, &left_reports_to_fill(facts)->lines);
	exit_report_to_fill(launch)->plan = plan;
	if (request->set_up_only || checkout->is_running || !is_watched(request->policy, facts))
		return 0;
	checkout_locate(checkout, facts, request->policy, plan, true);
	if (!checkout->is_written)
		return 0;
	if (policy_get(request->policy, OPTION_SNAPSHOT))
		checkout->run.command = arena_text(
			&facts->arena, text_quote_all(&facts->arena, &plan->spec.command.words));
	checkout_begin(checkout, facts, plan, &launch->report);
	return 0;
}

/* By the live list, the next fortify knows that a run was left. It can do without that. */
static int start(struct launcher *launcher, struct error *err)
{
	if (checkout(&launcher->launch->facts)->is_running)
		host_join(&launcher->host, err);
	return 0;
}

/* No one reads what a detached launcher says, so the next fortify looks for its report. */
static void stop(struct launcher *launcher)
{
	struct checkout *checkout = checkout_to_fill(&launcher->launch->facts);

	checkout_stop_watching(launcher);
	if (!checkout->is_running)
		return;
	checkout->is_running = stall_is_absent(checkout->run.top);
	launcher->host.is_unclean |= launcher->plan->detaches || !checkout->is_running;
	if (!checkout->is_running)
		report_say(
			launcher->report, RUN_WARNING,
			"the checkout's file system does not answer; a later launch will report on this run");
}

static void finish(struct launcher *launcher)
{
	struct checkout *checkout = checkout_to_fill(&launcher->launch->facts);

	/* What was written in the private copy of a submodule or a nested repository is still to
	 * come. */
	LIST_EACH(guard, git_plan(launcher->plan)->guards)
		checkout->may_be_stale |= checkout->is_running &&
					  !git_plan(launcher->plan)->is_served &&
					  !text_equal(guard->source, checkout->run.git_directory);
	if (checkout->is_running && launcher->started_at)
		checkout_disarm(checkout, &exit_report_to_fill(launcher->launch)->lines);
}

static void leave(struct launch *launch)
{
	struct exit_report *report = exit_report_to_fill(launch);
	struct checkout *checkout = checkout_to_fill(&launch->facts);

	if (!report->plan)
		return;
	signals_drop_ending();
	signals_allow_ending();
	if (checkout->is_running) {
		if (checkout->after.directories.count == 0)
			checkout_disarm(checkout, &report->lines);
		checkout_conclude(checkout, &report->lines);
		if (report->plan->detaches && launch->report.events.has_begun)
			checkout_leave_lines(checkout, &report->lines);
	}
	if (launch->report.events.has_begun)
		matches_report(launch, report->plan, checkout);
	say_all(&launch->report, &report->lines);
}

const struct feature checkout_feature = {
	.options = FEATURE_OPTIONS(OPTION_PROTECT_GIT, OPTION_PROTECT_EXISTING, OPTION_SNAPSHOT,
				   OPTION_REDACT),
	.prepare = recover,
	.enter = enter,
	.start = start,
	.watch = checkout_watch,
	.stop = stop,
	.finish = finish,
	.leave = leave,
};
