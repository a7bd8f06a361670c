#include "feature/outside/calls.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/fd.h"
#include "feature/outside/outside.h"
#include "feature/outside/redirects.h"
#include "feature/outside/runner.h"

enum {
	MINUTE_MS = 60000,
	END_PATIENCE_MS = 1000,
	LARGEST_EVENT_BACKLOG = 1 << 20,
};

static const struct message_rule messages_from_runner[] = {
	{.type = OUTSIDE_RUN, .phases = PHASE_ONLY},
	{.type = OUTSIDE_OPEN, .phases = PHASE_ONLY},
	{.type = OUTSIDE_REFUSED, .phases = PHASE_ONLY},
	{0},
};

enum {
	OUTSIDE_MOST_CALLS = 64, /* At once; further ones wait. */
	OUTSIDE_MOST_URLS = 5,	 /* In a minute. */
};

struct call {
	struct outside_run *outside;
	int socket; /* To its runner; -1 while this place is free. */
};

struct outside_run {
	const struct plan *plan;
	struct report *report;
	struct redirects redirects;
	int listener;
	struct helpers runners;
	struct call calls[OUTSIDE_MOST_CALLS];
	int64_t opened_at[OUTSIDE_MOST_URLS]; /* The oldest comes first; 0 for none. */
};

DECLARE_PART(launcher, outside_run);

int outside_start(struct launcher *launcher, struct error *err)
{
	struct outside_run *outside = outside_run_to_fill(launcher);

	*outside = (struct outside_run){.plan = launcher->plan,
					.report = launcher->report,
					.redirects.launcher = launcher,
					.listener = -1};
	for (size_t i = 0; i < OUTSIDE_MOST_CALLS; i++)
		outside->calls[i] = (struct call){.outside = outside, .socket = -1};
	return 0;
}

int outside_hear(struct launcher *launcher, struct message *message, struct error *err)
{
	if (message->type != INIT_LISTENER || message->value != LISTENER_OUTSIDE)
		return 0;
	if (fcntl(message->fd, F_SETFL, O_NONBLOCK) < 0)
		return error_errno(err, "%s: cannot listen for calls",
				   outside_plan(launcher->plan)->origin);
	outside_run_to_fill(launcher)->listener = fd_take(&message->fd);
	return 0;
}

static int take_call(void *self, struct error *err)
{
	struct call *call = self;
	struct outside_run *outside = call->outside;
	AUTO_CLOSE int client = accept4(outside->listener, NULL, NULL, SOCK_CLOEXEC);

	if (client >= 0)
		outside_runner_start(outside->plan, client, &outside->runners, &call->socket, err);
	return 0;
}

static void notify(const struct outside_run *outside, const char *text)
{
	report_refusal(outside->report,
		       refusal_of(REFUSAL_NOTICE, text, outside_plan(outside->plan)->origin, ""));
}

static int count_url(struct outside_run *outside, struct error *err)
{
	int64_t *times = outside->opened_at;

	if (times[0] && clock_until(times[0] + MINUTE_MS) > 0)
		return error_set(err, EAGAIN, "--open-url opens at most %d URLs in a minute",
				 OUTSIDE_MOST_URLS);
	memmove(times, times + 1, (OUTSIDE_MOST_URLS - 1) * sizeof(*times));
	times[OUTSIDE_MOST_URLS - 1] = clock_milliseconds();
	return 0;
}

/* If another program has the port, the browser would hand that one the login. */
static int prepare_for_url(struct outside_run *outside, int port, const char *rule,
			   struct error *err)
{
	TRY(count_url(outside, err));
	if (port && redirects_open(&outside->redirects, port, rule, err) < 0)
		return error_context(err,
				     "a URL is not opened, since its redirect would not arrive");
	return 0;
}

static int check_backlog(const struct outside_run *outside, struct error *err)
{
	if (outside->report->events.outlet.lines.size <= LARGEST_EVENT_BACKLOG)
		return 0;
	return error_set(err, EAGAIN, "nothing is run outside while --status-fd is not being read");
}

static void allow_use(struct outside_run *outside, int socket, const struct message *message)
{
	AUTO_ARENA struct arena arena = {0};
	const bool opens = message->type == OUTSIDE_OPEN;
	struct outside_use use;
	struct error err;

	memcpy(&use, message->data, sizeof(use));
	if (check_backlog(outside, &err) < 0 ||
	    (opens && prepare_for_url(outside, message->value, use.rule, &err) < 0)) {
		notify(outside, err.text);
		message_send_failure(socket, &err);
		return;
	}
	if (!opens && !use.keeps_directory)
		notify(outside,
		       arena_format(
			       &arena,
			       "%s: it runs in /, since the working directory is not shared at its own path",
			       use.rule));
	events_outside(&outside->report->events, opens ? "url" : "exec", use.subject, use.rule);
	message_send(socket, OUTSIDE_PROCEED, 0);
}

static int hear_runner(void *self, struct error *err)
{
	struct call *call = self;
	struct outside_run *outside = call->outside;
	AUTO_ARENA struct arena arena = {0};
	struct message message;

	if (message_receive(call->socket, messages_from_runner, PHASE_ONLY, &message, err) < 0) {
		if (err->code != EPIPE)
			notify(outside,
			       arena_format(&arena, "--open-url: %s; open the URL yourself",
					    err->text));
		fd_close(&call->socket);
	} else if (message.type == OUTSIDE_REFUSED) {
		report_refusal(outside->report, refusal_from(&message));
	} else {
		allow_use(outside, call->socket, &message);
	}
	return 0;
}

void outside_watch(struct launcher *launcher, struct loop *loop)
{
	struct outside_run *outside = outside_run_to_fill(launcher);
	struct call *vacant = NULL;

	helpers_reap(&outside->runners);
	redirects_watch(&outside->redirects, loop);
	for (struct call *call = outside->calls; call < outside->calls + OUTSIDE_MOST_CALLS;
	     call++) {
		loop_watch(loop, call->socket, POLLIN, hear_runner, call);
		vacant = call->socket < 0 ? call : vacant;
	}
	if (vacant)
		loop_watch(loop, outside->listener, POLLIN, take_call, vacant);
}

void outside_stop(struct launcher *launcher)
{
	struct outside_run *outside = outside_run_to_fill(launcher);
	const int64_t deadline = clock_milliseconds() + END_PATIENCE_MS;
	struct error ignored;

	for (struct call *call = outside->calls; call < outside->calls + OUTSIDE_MOST_CALLS;
	     call++) {
		while (call->socket >= 0 && shutdown(call->socket, SHUT_WR) == 0 &&
		       poll(&(struct pollfd){.fd = call->socket, .events = POLLIN}, 1,
			    clock_until(deadline)) > 0)
			hear_runner(call, &ignored);
		fd_close(&call->socket);
	}
	helpers_end(&outside->runners);
	fd_close(&outside->listener);
}
