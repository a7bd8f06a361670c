#include "run/report.h"

#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "policy/host_rules.h"
#include "policy/remedy.h"
#include "run/usage.h"

enum {
	LARGEST_BACKLOG = 1 << 20,
	MOST_MINOR_LINES = 10,
	LOOK_AT_MODES_MS = 200, /* Nothing tells us when they change. */
};

static int write_words(const struct outlet *outlet, char voice, const char *text)
{
	const struct run_request *request = outlet->context;

	request->notify(request->listener, (enum run_voice)voice, text);
	return 0;
}

int report_open(struct report *report, const struct run_request *request, struct error *err)
{
	*report = (struct report){
		.request = request,
		.says_events = request->take_event ||
			       (!request->usage && events_take_messages(request->policy)),
		.words = {.fd = STDERR_FILENO, .write = write_words, .context = request}};
	TRY(events_open(&report->events, request->policy, err));
	report->events.take = request->take_event;
	return 0;
}

static void pass_on(struct report *report, enum run_voice voice, const char *text)
{
	if (report->says_events)
		events_message(&report->events, voice, text);
	else
		outlet_add(&report->words, (char)voice, text);
}

void report_own_up_to_losses(struct report *report)
{
	AUTO_ARENA struct arena arena = {0};

	if (report->dropped)
		pass_on(report, RUN_ASKED,
			arena_format(&arena,
				     "%zu lines are left out here, since %s was not being read",
				     report->dropped,
				     report->says_events ? "--status-fd" : "standard error"));
	report->dropped = 0;
}

void report_say_now(struct report *report, enum run_voice voice, const char *text)
{
	if (report->request->set_up_only || voice < report->request->softest)
		return;
	if (report->request->repeat)
		report->request->repeat(text);
	if ((report->says_events ? &report->events.outlet : &report->words)->lines.size >
	    LARGEST_BACKLOG) {
		report->dropped++;
		return;
	}
	report_own_up_to_losses(report);
	pass_on(report, voice, text);
}

static bool must_hold(const struct report *report)
{
	return !report->says_events && report->terminal && terminal_is_occupied(report->terminal);
}

static void say_held(struct report *report)
{
	for (const struct queue_item *line; (line = report->held.first);
	     queue_drop_first(&report->held))
		report_say_now(report, (enum run_voice)line->tag, line->text);
}

void report_say(struct report *report, enum run_voice voice, const char *text)
{
	if (voice == RUN_WARNING || voice < report->request->softest ||
	    (!report->held.first && !must_hold(report)))
		report_say_now(report, voice, text);
	else if (report->held.size > LARGEST_BACKLOG)
		report->dropped++;
	else
		queue_add(&report->held, (char)voice, text);
}

void report_lose_terminal(struct report *report)
{
	report->terminal = NULL;
	say_held(report);
}

/* The bytes that end the alternate screen must have gone out first. */
static int say_held_if_free(void *self, struct error *err)
{
	struct report *report = self;

	if (!must_hold(report) && report->terminal->output.start == report->terminal->output.end)
		say_held(report);
	return 0;
}

void report_drain(struct report *report, bool is_hurried)
{
	report_own_up_to_losses(report);
	outlet_drain(&report->words, is_hurried);
}

void report_close(struct report *report, bool is_hurried)
{
	report_own_up_to_losses(report);
	events_close(&report->events);
	arena_free(&report->feed.arena);
	arena_free(&report->arena);
	report_drain(report, is_hurried);
}

static bool is_a_quiet_host(const struct policy *policy, const struct refusal *refusal)
{
	AUTO_ARENA struct arena arena = {0};
	const struct destination host = {
		.name = arena_copy(&arena, refusal->subject, strcspn(refusal->subject, ":"))};

	POLICY_EACH(setting, policy, OPTION_QUIET_HOST)
		if (refusal->kind == REFUSAL_NET && hosts_match(setting->host, &host))
			return true;
	return false;
}

static const char *describe(struct arena *arena, const struct refusal *refusal)
{
	const char *remedy = remedy_describe(arena, &refusal->remedy);

	return refusal->kind == REFUSAL_NOTICE
		       ? refusal->subject
		       : arena_format(arena, "refused %s (%s)%s%s", refusal->subject, refusal->rule,
				      *remedy ? "; " : "", remedy);
}

/* The paths that one option would allow are worth one line. */
static bool is_new_advice(struct report *report, const struct refusal *refusal)
{
	if (refusal->kind != REFUSAL_FILE || refusal->is_rename)
		return true;

	const char *advice = arena_format(&report->arena, "%s; %s", refusal->rule,
					  remedy_describe(&report->arena, &refusal->remedy));

	if (text_find(&report->advice, advice))
		return false;
	LIST_ADD(&report->arena, report->advice, advice);
	return true;
}

/* The last ones are the nearest to the failure. */
void report_minor_refusals(struct report *report, bool has_failed)
{
	text_list lines = {0};

	LIST_EACH(refusal, report->minor)
		if (!report->says_events && is_new_advice(report, refusal))
			LIST_ADD(&report->arena, lines, describe(&report->arena, refusal));
	for (size_t i = 0; i < lines.count; i++)
		report_say(report,
			   has_failed && i + MOST_MINOR_LINES >= lines.count ? RUN_ASKED
									     : RUN_DETAIL,
			   lines.items[i]);
}

static void tell(struct report *report, struct refusal refusal, bool is_said)
{
	const struct setting *monitor = policy_get(report->request->policy, OPTION_MONITOR);
	const int64_t monitored = monitor ? monitor->number : 0;
	AUTO_ARENA struct arena arena = {0};

	if (!refusal_is_new(&report->seen, &refusal))
		return;
	events_denied(&report->events, &refusal);
	if (!(monitored & 1 << REFUSAL_NET) && is_a_quiet_host(report->request->policy, &refusal))
		return;
	if (report->request->usage && refusal.kind != REFUSAL_NOTICE &&
	    refusal.kind != REFUSAL_EXEC) {
		LIST_ADD(&report->request->usage->arena, report->request->usage->refusals, refusal);
		return;
	}
	if (refusal.is_minor) {
		LIST_ADD(&report->arena, report->minor, refusal);
		return;
	}
	if (!is_new_advice(report, &refusal))
		return;

	const bool is_notice = refusal.kind == REFUSAL_NOTICE;
	const bool is_asked = is_notice ? monitored : monitored & 1 << refusal.kind;
	const char *line = describe(&arena, &refusal);

	feed_add_refusal(&report->feed, line);
	if (report->overhear)
		report->overhear(report->overhearer, &refusal);
	if (!report->says_events && (is_notice || !is_said))
		report_say(report, is_asked ? RUN_ASKED : RUN_HINT, line);
}

void report_refusal(struct report *report, struct refusal refusal)
{
	tell(report, refusal, false);
}

void report_said_refusal(struct report *report, struct refusal refusal)
{
	tell(report, refusal, true);
}

void report_watch(struct report *report, struct loop *loop)
{
	if (report->held.first) {
		loop_at(loop, clock_milliseconds() + LOOK_AT_MODES_MS, NULL, NULL);
		loop_always(loop, say_held_if_free, report);
	}
	outlet_watch(&report->words, loop);
	outlet_watch(&report->events.outlet, loop);
}
