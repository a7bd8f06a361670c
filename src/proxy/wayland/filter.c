/* The filter's loop: it moves bytes and descriptors between the sockets and their sessions. */
#include "proxy/wayland/filter.h"

#include <errno.h>
#include <poll.h>
#include <stdalign.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/message.h"
#include "proxy/dialer.h"

enum {
	MOST_WAITING_IN_ALL = 4096,
	OWN_FDS = 4, /* The listener, two helpers' sockets, and a client that is turned away. */
	MOST_FDS_AT_ONCE = 28, /* libwayland takes no more from one read. */
	CONTROL_SIZE =
		CMSG_SPACE(WAYLAND_MOST_FDS * sizeof(int)) + CMSG_SPACE(sizeof(struct ucred)),
};

struct filter {
	int listener, dialer;
	bool passes_all;
	size_t most_connections, most_waiting_fds;
	size_t count;
	struct wayland_connection *connections[WAYLAND_MOST_CONNECTIONS];
};

static enum wayland_side other(enum wayland_side side)
{
	return side == WAYLAND_CLIENT ? WAYLAND_COMPOSITOR : WAYLAND_CLIENT;
}

static void drop_fds(struct wayland_end *end, size_t count)
{
	for (size_t i = 0; i < count; i++)
		fd_close(&end->fds[i]);
	end->fd_count -= count;
	memmove(end->fds, end->fds + count, end->fd_count * sizeof(int));
}

static void end_connection(struct filter *filter, size_t index)
{
	struct wayland_connection *connection = filter->connections[index];

	for (enum wayland_side side = 0; side < WAYLAND_SIDE_COUNT; side++) {
		drop_fds(&connection->ends[side], connection->ends[side].fd_count);
		close(connection->ends[side].socket);
	}
	munmap(connection, sizeof(*connection));
	filter->connections[index] = filter->connections[--filter->count];
}

static int admit(struct filter *filter, struct error *err)
{
	AUTO_CLOSE int client = accept4(filter->listener, NULL, NULL, SOCK_CLOEXEC);
	AUTO_CLOSE int compositor = -1;

	if (client < 0 && errno != EAGAIN && errno != ECONNABORTED)
		return error_errno(err, "cannot accept a client");
	if (client < 0 || filter->count == filter->most_connections)
		return 0;
	TRY(dialer_ask(filter->dialer, &compositor, err));

	struct wayland_connection *connection =
		compositor < 0 ? MAP_FAILED
			       : mmap(NULL, sizeof(*connection), PROT_READ | PROT_WRITE,
				      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (connection == MAP_FAILED)
		return 0;
	connection->ends[WAYLAND_CLIENT].socket = fd_take(&client);
	connection->ends[WAYLAND_COMPOSITOR].socket = fd_take(&compositor);
	filter->connections[filter->count++] = connection;
	return 0;
}

/* False if one was lost. */
static bool take_fds(struct wayland_end *end, struct msghdr *header)
{
	bool has_all = !(header->msg_flags & MSG_CTRUNC);

	for (struct cmsghdr *part = CMSG_FIRSTHDR(header); part; part = CMSG_NXTHDR(header, part)) {
		const size_t count = part->cmsg_type == SCM_RIGHTS
					     ? (part->cmsg_len - CMSG_LEN(0)) / sizeof(int)
					     : 0;

		for (size_t i = 0; i < count; i++) {
			int fd = -1;

			memcpy(&fd, CMSG_DATA(part) + i * sizeof(fd), sizeof(fd));
			has_all &= end->fd_count < WAYLAND_MOST_FDS;
			if (has_all)
				end->fds[end->fd_count++] = fd;
			else
				close(fd);
		}
	}
	return has_all;
}

bool wayland_receive(struct wayland_connection *connection, enum wayland_side side)
{
	struct wayland_stream *stream = &connection->session.from[side];
	alignas(struct cmsghdr) char control[CONTROL_SIZE];
	struct iovec room = {.iov_base = stream->bytes + stream->size,
			     .iov_len = sizeof(stream->bytes) - stream->size};
	struct msghdr header = {.msg_iov = &room,
				.msg_iovlen = 1,
				.msg_control = control,
				.msg_controllen = sizeof(control)};
	const ssize_t size = recvmsg(connection->ends[side].socket, &header, MSG_DONTWAIT);

	if (size < 0)
		return errno == EAGAIN;
	stream->size += (size_t)size;
	return take_fds(&connection->ends[side], &header) && size > 0;
}

int wayland_take_fd(struct wayland_connection *connection, enum wayland_side side)
{
	struct wayland_end *end = &connection->ends[side];
	const int fd = end->fd_count ? fd_take(end->fds) : -1;

	drop_fds(end, fd >= 0);
	return fd;
}

/* If the other side has gone, what it said last is still to be read, so this only drops the rest.
 */
static bool forward(struct wayland_connection *connection, enum wayland_side side)
{
	struct wayland_stream *stream = &connection->session.from[side];
	struct wayland_end *end = &connection->ends[side];
	const size_t fd_count = MIN(end->fd_count, MOST_FDS_AT_ONCE);
	alignas(struct cmsghdr) char control[CMSG_SPACE(MOST_FDS_AT_ONCE * sizeof(int))] = {0};
	struct iovec data = {.iov_base = stream->bytes,
			     .iov_len = end->fd_count > fd_count ? 1 : stream->passed};
	const struct msghdr header = {.msg_iov = &data,
				      .msg_iovlen = 1,
				      .msg_control = control,
				      .msg_controllen =
					      fd_count ? CMSG_SPACE(fd_count * sizeof(int)) : 0};
	const struct cmsghdr rights = {.cmsg_len = CMSG_LEN(fd_count * sizeof(int)),
				       .cmsg_level = SOL_SOCKET,
				       .cmsg_type = SCM_RIGHTS};

	memcpy(control, &rights, sizeof(rights));
	memcpy(control + CMSG_LEN(0), end->fds, fd_count * sizeof(int));

	ssize_t size =
		sendmsg(connection->ends[other(side)].socket, &header, MSG_DONTWAIT | MSG_NOSIGNAL);

	if (size < 0 && errno != EPIPE)
		return errno == EAGAIN;
	size = size < 0 ? (ssize_t)stream->passed : size;
	drop_fds(end, fd_count);
	stream->passed -= (size_t)size;
	stream->size -= (size_t)size;
	memmove(stream->bytes, stream->bytes + size, stream->size);
	return true;
}

/* A side is heard only once the other has taken all that it said before. */
static struct pollfd watch(const struct wayland_connection *connection, enum wayland_side side)
{
	const struct wayland_stream *from = connection->session.from;
	const short events = (short)((from[side].passed ? 0 : POLLIN) |
				     (from[other(side)].passed ? POLLOUT : 0));

	return (struct pollfd){.fd = events ? connection->ends[side].socket : -1, .events = events};
}

static bool hear(const struct filter *filter, struct wayland_connection *connection,
		 enum wayland_side side)
{
	if (!wayland_receive(connection, side))
		return false;
	if (!filter->passes_all)
		return wayland_session_hear(&connection->session, side);
	connection->session.from[side].passed = connection->session.from[side].size;
	return true;
}

static bool attend(const struct filter *filter, struct wayland_connection *connection,
		   const struct pollfd polled[WAYLAND_SIDE_COUNT])
{
	for (enum wayland_side side = 0; side < WAYLAND_SIDE_COUNT; side++) {
		const struct wayland_stream *stream = &connection->session.from[side];

		if (!stream->passed && polled[side].revents & ~POLLOUT &&
		    !hear(filter, connection, side))
			return false;
		if (stream->passed && !forward(connection, side))
			return false;
	}
	return true;
}

/* Ends the connection that holds the most, if too many descriptors wait in all. */
static bool shed(struct filter *filter)
{
	size_t total = 0;
	size_t most = 0;
	size_t holder = 0;

	for (size_t i = 0; i < filter->count; i++) {
		const struct wayland_end *ends = filter->connections[i]->ends;
		const size_t held =
			ends[WAYLAND_CLIENT].fd_count + ends[WAYLAND_COMPOSITOR].fd_count;

		total += held;
		holder = held > most ? i : holder;
		most = MAX(most, held);
	}
	if (total > filter->most_waiting_fds)
		end_connection(filter, holder);
	return total > filter->most_waiting_fds;
}

static int take_turn(struct filter *filter, struct error *err)
{
	struct pollfd polled[1 + WAYLAND_MOST_CONNECTIONS * WAYLAND_SIDE_COUNT];
	struct pollfd *pairs = polled + 1;

	polled[0] = (struct pollfd){.fd = filter->listener, .events = POLLIN};
	for (size_t i = 0; i < filter->count * WAYLAND_SIDE_COUNT; i++)
		pairs[i] =
			watch(filter->connections[i / WAYLAND_SIDE_COUNT], i % WAYLAND_SIDE_COUNT);
	if (poll(polled, 1 + filter->count * WAYLAND_SIDE_COUNT, -1) < 0)
		return errno == EINTR ? 0 : error_errno(err, "cannot wait for its clients");
	/* From the last, which takes the place of one that ends. */
	for (size_t i = filter->count; i-- > 0;) {
		const struct pollfd *pair = pairs + i * WAYLAND_SIDE_COUNT;

		if (!pair[0].revents && !pair[1].revents)
			continue;
		if (!attend(filter, filter->connections[i], pair))
			end_connection(filter, i);
		else if (shed(filter))
			return 0; /* The connections have changed places. */
	}
	return polled[0].revents ? admit(filter, err) : 0;
}

/*
 * No client may use up the descriptors that the others need. A quarter of them is for sockets, and
 * half for those that wait. The rest is room for one more read.
 */
static int share_out_fds(struct filter *filter, struct error *err)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) < 0)
		return error_errno(err, "cannot read the limit on descriptors");
	limit.rlim_cur = limit.rlim_max;
	if (setrlimit(RLIMIT_NOFILE, &limit) < 0)
		getrlimit(RLIMIT_NOFILE, &limit);
	filter->most_connections =
		MIN(WAYLAND_MOST_CONNECTIONS, limit.rlim_cur / 4 / WAYLAND_SIDE_COUNT);
	filter->most_waiting_fds = MIN(limit.rlim_cur / 2 - OWN_FDS, MOST_WAITING_IN_ALL);
	return 0;
}

static int serve(const struct service_filter *service, bool passes_all, int launcher,
		 struct error *err)
{
	struct filter filter = {
		.listener = service->listener, .dialer = service->dialer, .passes_all = passes_all};

	TRY(share_out_fds(&filter, err));
	message_send(launcher, WAYLAND_FILTER_READY, 0);
	for (;;)
		TRY(take_turn(&filter, err));
}

int wayland_filter_serve(void *service_filter, int launcher, struct error *err)
{
	return serve(service_filter, false, launcher, err);
}

int wayland_filter_pass_all(void *service_filter, int launcher, struct error *err)
{
	return serve(service_filter, true, launcher, err);
}
