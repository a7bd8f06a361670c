#include "feature/outside/calls.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/socket.h"

enum {
	MINUTE_MS = 60000,
	END_PATIENCE_MS = 1000,
	LARGEST_EVENT_BACKLOG = 1 << 20,
};

static const struct message_rule messages_from_runner[] = {
	{OUTSIDE_RUN, PHASE_ONLY},
	{OUTSIDE_OPEN, PHASE_ONLY},
	{OUTSIDE_REFUSED, PHASE_ONLY},
	{0},
};

static int watch(const struct outside *outside, int operation, int fd)
{
	return epoll_ctl(outside->poller, operation, fd,
			 &(struct epoll_event){EPOLLIN, {.fd = fd}});
}

int outside_start(struct outside *outside, int listener, struct error *err)
{
	outside->listener = listener;
	outside->poller = epoll_create1(EPOLL_CLOEXEC);
	if (outside->poller >= 0 && fcntl(listener, F_SETFL, O_NONBLOCK) == 0 &&
	    watch(outside, EPOLL_CTL_ADD, listener) == 0)
		return 0;
	error_errno(err, "%s: cannot listen for calls", outside->plan->outside.origin);
	fd_close(&outside->listener);
	fd_close(&outside->poller);
	return -err->code;
}

static void take_call(struct outside *outside)
{
	AUTO_CLOSE int client = accept4(outside->listener, NULL, NULL, SOCK_CLOEXEC);
	AUTO_CLOSE int socket = -1;
	AUTO_CLOSE int runners_end = -1;

	if (client < 0 || socket_pair(&socket, &runners_end) < 0 ||
	    watch(outside, EPOLL_CTL_ADD, socket) < 0)
		return;

	AUTO_ARENA struct arena arena = {0};
	const struct plan_gateway *gateway = &outside->plan->gateway;
	LIST(int) kept = {0};

	LIST_ADD(&arena, kept, client);
	LIST_ADD(&arena, kept, runners_end);
	for (size_t i = 0; gateway->facts && i < gateway->facts->secrets.count; i++)
		if (gateway->facts->secrets.items[i].stand_in)
			LIST_ADD(&arena, kept, gateway->facts->secrets.items[i].file);

	const pid_t runner = helpers_fork(&outside->runners, "fortify-run", kept.items, kept.count);

	if (runner == 0) {
		outside_runner_serve(outside->plan, client, runners_end);
		_exit(0);
	}
	outside->calls[outside->call_count++] = fd_take(&socket);
	if (outside->call_count == OUTSIDE_MOST_CALLS)
		watch(outside, EPOLL_CTL_DEL, outside->listener);
}

/* A new fork may hold a copy of the socket, so closing it is not enough. */
static void forget_call(struct outside *outside, int socket)
{
	size_t kept = 0;

	if (outside->call_count == OUTSIDE_MOST_CALLS)
		watch(outside, EPOLL_CTL_ADD, outside->listener);
	for (size_t i = 0; i < outside->call_count; i++)
		if (outside->calls[i] != socket)
			outside->calls[kept++] = outside->calls[i];
	outside->call_count = kept;
	watch(outside, EPOLL_CTL_DEL, socket);
	close(socket);
}

static void notify(const struct outside *outside, const char *text)
{
	report_refusal(outside->report, &outside->plan->guard,
		       refusal_of(REFUSAL_NOTICE, text, outside->plan->outside.origin, ""));
}

static int count_url(struct outside *outside, struct error *err)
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
static int prepare_for_url(struct outside *outside, int port, const char *rule, struct error *err)
{
	TRY(count_url(outside, err));
	if (port && redirects_open(&outside->redirects, port, rule, err) < 0)
		return error_context(err,
				     "a URL is not opened, since its redirect would not arrive");
	return 0;
}

static int check_backlog(const struct outside *outside, struct error *err)
{
	if (outside->report->events.outlet.lines.size <= LARGEST_EVENT_BACKLOG)
		return 0;
	return error_set(err, EAGAIN, "nothing is run outside while --status-fd is not being read");
}

static void allow_use(struct outside *outside, int socket, const struct message *message)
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

static void hear_runner(struct outside *outside, int socket)
{
	AUTO_ARENA struct arena arena = {0};
	struct message message;
	struct error err;

	if (message_receive(socket, messages_from_runner, PHASE_ONLY, &message, &err) < 0) {
		if (err.code != EPIPE)
			notify(outside,
			       arena_format(&arena, "--open-url: %s; open the URL yourself",
					    err.text));
		forget_call(outside, socket);
	} else if (message.type == OUTSIDE_REFUSED) {
		report_refusal(outside->report, &outside->plan->guard, refusal_from(&message));
	} else {
		allow_use(outside, socket, &message);
	}
}

int outside_watch(const struct outside *outside, struct pollfd *polled, int timeout)
{
	*polled = (struct pollfd){outside->poller, POLLIN};
	return redirects_timeout(&outside->redirects, timeout);
}

void outside_attend(struct outside *outside, const struct pollfd *polled)
{
	struct epoll_event event;

	helpers_reap(&outside->runners);
	redirects_close_old(&outside->redirects);
	if (!polled->revents || epoll_wait(outside->poller, &event, 1, 0) <= 0)
		return;
	if (event.data.fd == outside->listener)
		take_call(outside);
	else
		hear_runner(outside, event.data.fd);
}

void outside_stop(struct outside *outside)
{
	if (outside->poller < 0)
		return;

	const int64_t deadline = clock_milliseconds() + END_PATIENCE_MS;

	while (outside->call_count > 0) {
		const int socket = outside->calls[0];

		shutdown(socket, SHUT_WR);
		if (poll(&(struct pollfd){socket, POLLIN}, 1, clock_until(deadline)) > 0)
			hear_runner(outside, socket);
		else
			forget_call(outside, socket);
	}
	helpers_end(&outside->runners);
	fd_close(&outside->listener);
	fd_close(&outside->poller);
}
