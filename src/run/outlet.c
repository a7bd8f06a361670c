#include "run/outlet.h"

#include <errno.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/message.h"
#include "base/signals.h"
#include "helper/helper.h"

enum {
	PATIENCE_MS = 1000,
	WRITER_CONFINED = 1,	  /* Its one message. */
	LONGEST_PACKET = 1 << 15, /* A packet is a tag and a line. */
};

static int write_lines(void *self, int socket, struct error *err)
{
	const struct outlet *outlet = self;
	char packet[LONGEST_PACKET + 1];
	ssize_t size;

	if (message_send(socket, WRITER_CONFINED, 0) < 0)
		return error_errno(err, "cannot reach the launcher");
	while ((size = recv(socket, packet, LONGEST_PACKET, 0)) > 0) {
		packet[size] = '\0';
		if (outlet->write(outlet, packet[0], packet + 1) < 0)
			return errno;
	}
	return 0;
}

static bool start_writer(struct outlet *outlet)
{
	struct error ignored;

	if (outlet->retry_at && clock_until(outlet->retry_at) > 0)
		return false;

	const pid_t writer = helper_start(&(struct helper_job){.role = ROLE_WRITER,
							       .serve = write_lines,
							       .argument = outlet,
							       .kept = &outlet->fd,
							       .kept_count = 1},
					  &outlet->socket, &ignored);

	outlet->writer = writer > 0 ? writer : 0;
	outlet->retry_at = writer > 0 ? 0 : clock_milliseconds() + PATIENCE_MS;
	outlet->is_confined = false;
	return writer > 0;
}

/* A writer that could not be confined has written nothing, so its lines wait for the next. */
static void hear_writer(struct outlet *outlet)
{
	struct error ignored;

	if (!outlet->writer || outlet->is_confined || !message_is_waiting(outlet->socket))
		return;
	outlet->is_confined = message_expect(outlet->socket, WRITER_CONFINED, NULL, &ignored) == 0;
	if (outlet->is_confined) {
		queue_clear(&outlet->sent);
		return;
	}
	for (; outlet->lines.first; queue_drop_first(&outlet->lines))
		queue_add(&outlet->sent, outlet->lines.first->tag, outlet->lines.first->text);
	outlet->lines = outlet->sent;
	outlet->sent = (struct queue){0};
	process_kill(outlet->writer, 0);
	fd_close(&outlet->socket);
	outlet->writer = 0;
	outlet->retry_at = clock_milliseconds() + PATIENCE_MS;
}

static void flush(struct outlet *outlet)
{
	hear_writer(outlet);
	if (outlet->is_broken)
		queue_clear(&outlet->lines);
	if (!outlet->lines.first || (!outlet->writer && !start_writer(outlet)))
		return;
	for (const struct queue_item *line; (line = outlet->lines.first);
	     queue_drop_first(&outlet->lines)) {
		if (send(outlet->socket, &line->tag, line->size, MSG_DONTWAIT | MSG_NOSIGNAL) < 0 &&
		    errno != EMSGSIZE) {
			outlet->is_broken =
				outlet->is_confined && (errno == EPIPE || errno == ECONNRESET);
			break;
		}
		if (!outlet->is_confined)
			queue_add(&outlet->sent, line->tag, line->text);
	}
	if (outlet->is_broken)
		queue_clear(&outlet->lines);
}

void outlet_add(struct outlet *outlet, char tag, const char *line)
{
	queue_add(&outlet->lines, tag, line);
	flush(outlet);
}

static int flush_more(void *outlet, struct error *err)
{
	flush(outlet);
	return 0;
}

void outlet_watch(struct outlet *outlet, struct loop *loop)
{
	const short events =
		(outlet->lines.first ? POLLOUT : 0) | (outlet->sent.first ? POLLIN : 0);

	if (outlet->writer && events)
		loop_watch(loop, outlet->socket, events, flush_more, outlet);
	else if (events)
		loop_at(loop, outlet->retry_at, flush_more, outlet);
}

static size_t count_backlog(const struct outlet *outlet)
{
	int in_socket = 0;

	ioctl(outlet->socket, SIOCOUTQ, &in_socket);
	return outlet->lines.size + (size_t)in_socket;
}

static void await_writer(struct outlet *outlet, bool is_hurried)
{
	while (outlet->writer) {
		struct pollfd polled = {.fd = outlet->socket,
					.events = outlet->lines.first ? POLLOUT : 0};
		const size_t backlog = count_backlog(outlet);

		if (!outlet->lines.first)
			shutdown(outlet->socket, SHUT_WR);
		if (poll(&polled, 1, PATIENCE_MS) == 0 && count_backlog(outlet) == backlog &&
		    (is_hurried || signals_ask_to_end())) {
			outlet->is_broken = true;
			return;
		}
		if (polled.revents & ~POLLOUT)
			return;
		flush(outlet);
	}
}

void outlet_drain(struct outlet *outlet, bool is_hurried)
{
	flush(outlet);
	await_writer(outlet, is_hurried);
	hear_writer(outlet);
	if (outlet->writer) {
		const int status = process_kill(outlet->writer, PATIENCE_MS);

		outlet->error = WIFEXITED(status) ? WEXITSTATUS(status) : ETIMEDOUT;
		fd_close(&outlet->socket);
		outlet->writer = 0;
	}
	/* Where no confined writer can be had. */
	for (; !outlet->is_broken && outlet->lines.first; queue_drop_first(&outlet->lines))
		outlet->is_broken = outlet->write(outlet, outlet->lines.first->tag,
						  outlet->lines.first->text) < 0;
	queue_clear(&outlet->lines);
	queue_clear(&outlet->sent);
}
