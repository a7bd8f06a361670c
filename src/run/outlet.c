#include "run/outlet.h"

#include <errno.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/process.h"
#include "base/signals.h"
#include "base/socket.h"
#include "proxy/confine.h"

enum {
	PATIENCE_MS = 1000,
	LONGEST_PACKET = 1 << 15, /* A packet is a tag and a line. */
};

static _Noreturn void become_writer(const struct outlet *outlet, int socket)
{
	char packet[LONGEST_PACKET + 1];
	struct error ignored;
	ssize_t size;

	/* What it would have to say if that failed, it could only say by going on. */
	confine_helper("=", FILTER_WRITER, &ignored);
	while ((size = recv(socket, packet, LONGEST_PACKET, 0)) > 0) {
		packet[size] = '\0';
		if (outlet->write(outlet, packet[0], packet + 1) < 0)
			_exit(errno);
	}
	_exit(0);
}

static bool start_writer(struct outlet *outlet)
{
	AUTO_CLOSE int ours = -1;
	AUTO_CLOSE int theirs = -1;
	const pid_t writer =
		socket_pair(&ours, &theirs) < 0
			? -1
			: process_fork_helper("fortify-writer", (int[]){outlet->fd, theirs}, 2);

	if (writer == 0)
		become_writer(outlet, theirs);
	if (writer < 0)
		return false;
	outlet->writer = writer;
	outlet->socket = fd_take(&ours);
	return true;
}

static void flush(struct outlet *outlet)
{
	if (outlet->is_broken)
		queue_clear(&outlet->lines);
	if (!outlet->lines.first || (!outlet->writer && !start_writer(outlet)))
		return;
	for (const struct queue_item *line; (line = outlet->lines.first);
	     queue_drop_first(&outlet->lines)) {
		if (send(outlet->socket, &line->tag, line->size, MSG_DONTWAIT | MSG_NOSIGNAL) >=
			    0 ||
		    errno == EMSGSIZE)
			continue;
		outlet->is_broken = errno == EPIPE || errno == ECONNRESET;
		if (!outlet->is_broken)
			return;
	}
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
	if (!outlet->lines.first)
		return;
	loop_watch(loop, outlet->writer ? outlet->socket : -1, POLLOUT, NULL, NULL);
	loop_always(loop, flush_more, outlet);
}

static size_t count_backlog(const struct outlet *outlet)
{
	int in_socket = 0;

	ioctl(outlet->socket, SIOCOUTQ, &in_socket);
	return outlet->lines.size + (size_t)in_socket;
}

static void await_writer(struct outlet *outlet, bool is_hurried)
{
	for (;;) {
		struct pollfd polled = {outlet->socket, outlet->lines.first ? POLLOUT : 0};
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
	if (outlet->writer) {
		await_writer(outlet, is_hurried);

		const int status = process_kill(outlet->writer, PATIENCE_MS);

		outlet->error = WIFEXITED(status) ? WEXITSTATUS(status) : ETIMEDOUT;
		fd_close(&outlet->socket);
		outlet->writer = 0;
	}
	/* Where no process can be had. */
	for (; !outlet->is_broken && outlet->lines.first; queue_drop_first(&outlet->lines))
		outlet->is_broken = outlet->write(outlet, outlet->lines.first->tag,
						  outlet->lines.first->text) < 0;
	queue_clear(&outlet->lines);
}
