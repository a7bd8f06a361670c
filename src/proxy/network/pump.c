/* Carries a connection's bytes. What a slow side has not taken yet stays in the kernel. */
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/fd.h"
#include "proxy/network/state.h"

enum {
	PIPE_SIZE = 256 << 10,
	LOOK_SIZE = 16 << 10,
	/* Then the other connections have their turn. */
	ROUNDS = 16,
};

enum progress {
	MOVED,
	AWAITS_SENDER,
	AWAITS_RECEIVER,
	AT_END,
	SENDER_FAILED,
	RECEIVER_FAILED,
};

static bool borrow_pipe(struct net *net, struct pipe_ends *pipe)
{
	if (net->spare_pipe_count > 0) {
		*pipe = net->spare_pipes[--net->spare_pipe_count];
		return true;
	}
	if (net->pipe_count == MOST_PIPES || fd_pipe(&pipe->reading, &pipe->writing) < 0)
		return false;
	fcntl(pipe->writing, F_SETPIPE_SZ, PIPE_SIZE);
	net->pipe_count++;
	return true;
}

static enum progress after_reading(ssize_t size)
{
	if (size == 0)
		return AT_END;
	return errno == EAGAIN ? AWAITS_SENDER : SENDER_FAILED;
}

/* Takes from the sender only what the receiver has taken, and so needs no buffer of its own. */
static enum progress copy(struct flow *flow)
{
	char bytes[1 << 16];
	ssize_t size = recv(flow->from, bytes, MIN(sizeof(bytes), flow->cleared), MSG_PEEK);

	if (size <= 0)
		return after_reading(size);
	size = send(flow->to, bytes, (size_t)size, MSG_NOSIGNAL);
	if (size < 0)
		return errno == EAGAIN ? AWAITS_RECEIVER : RECEIVER_FAILED;
	flow->cleared -= (size_t)size;
	return recv(flow->from, bytes, (size_t)size, MSG_TRUNC) == size ? MOVED : SENDER_FAILED;
}

/* Looks at the next bytes, and returns MOVED if some may pass. */
static enum progress clear(struct flow *flow)
{
	struct connection *connection = flow->connection;
	char bytes[LOOK_SIZE];

	if (flow != connection->flows) {
		const int result = forward_answer(connection);

		flow->cleared = result < 0 ? 0 : UINT64_MAX;
		return result == 0 ? MOVED : result == -EAGAIN ? AWAITS_SENDER : SENDER_FAILED;
	}

	const ssize_t size = recv(flow->from, bytes, sizeof(bytes), MSG_PEEK);

	if (size <= 0)
		return after_reading(size);
	flow->cleared = names_clear(connection, bytes, (size_t)size);
	return flow->cleared ? MOVED : SENDER_FAILED;
}

static enum progress move(struct flow *flow)
{
	struct net *net = flow->connection->net;
	enum progress progress = MOVED;
	ssize_t size = 0;

	if (!flow->held && !flow->cleared && (progress = clear(flow)) != MOVED)
		return progress;
	if (!flow->held) {
		if (!borrow_pipe(net, &flow->pipe))
			return copy(flow);
		size = splice(flow->from, NULL, flow->pipe.writing, NULL,
			      MIN(PIPE_SIZE, flow->cleared), SPLICE_F_NONBLOCK);
		if (size > 0)
			flow->held = (size_t)size;
		else
			progress = after_reading(size);
		flow->cleared -= flow->held;
	}
	if (flow->held) {
		size = splice(flow->pipe.reading, NULL, flow->to, NULL, flow->held,
			      SPLICE_F_NONBLOCK);
		if (size > 0)
			flow->held -= (size_t)size;
		else
			progress = errno == EAGAIN ? AWAITS_RECEIVER : RECEIVER_FAILED;
	}
	if (!flow->held)
		net->spare_pipes[net->spare_pipe_count++] = flow->pipe;
	return progress;
}

static enum progress move_some(struct flow *flow)
{
	struct connection *connection = flow->connection;
	enum progress progress = MOVED;

	for (int round = 0; round < ROUNDS && (progress = move(flow)) == MOVED; round++)
		connection->net->has_moved |=
			flow == &connection->flows[connection->listener->leads_inside];
	return progress;
}

static void on_ready(evutil_socket_t unused, short events, void *argument);

static void await(struct flow *flow, int fd, short events)
{
	if (event_initialized(&flow->event)) {
		if (event_get_fd(&flow->event) == fd)
			return;
		event_del(&flow->event);
	}
	event_assign(&flow->event, flow->connection->net->base, fd, (short)(events | EV_PERSIST),
		     on_ready, flow);
	event_add(&flow->event, NULL);
}

static void on_ready(evutil_socket_t unused, short events, void *argument)
{
	struct flow *flow = argument;
	struct connection *connection = flow->connection;
	struct flow *opposite = &connection->flows[flow == connection->flows];
	bool leaves_sandbox = flow == &connection->flows[connection->listener->leads_inside];
	enum progress progress = move_some(flow);

	if (progress == AWAITS_SENDER) {
		await(flow, flow->from, EV_READ);
	} else if (progress == AWAITS_RECEIVER || progress == MOVED) {
		await(flow, flow->to, EV_WRITE);
	} else if (progress == AT_END) {
		flow->is_over = true;
		event_del(&flow->event);
		shutdown(flow->to, SHUT_WR);
		if (opposite->is_over || (connection->net->is_ending && leaves_sandbox))
			dial_end(connection, true);
	} else {
		/* The side that has gone may have said why. */
		if (progress == RECEIVER_FAILED && !opposite->is_over)
			move_some(opposite);
		dial_end(connection, false);
	}
}

/* Within this host there is no congestion, and an algorithm that paces packets only slows them. */
static void stop_pacing_if_local(const struct connection *connection)
{
	union ip_endpoint endpoint = {0};
	struct ip own;

	getsockname(connection->server, &endpoint.any, &(socklen_t){sizeof(endpoint)});
	ip_from_endpoint(&endpoint.any, &own);
	if (memcmp(&own, &connection->candidates[connection->tried - 1].ip, sizeof(own)) == 0)
		setsockopt(connection->server, IPPROTO_TCP, TCP_CONGESTION, "reno", strlen("reno"));
}

void pump_start(struct connection *connection)
{
	const int sides[] = {connection->client, connection->server};

	stop_pacing_if_local(connection);
	for (size_t i = 0; i < COUNT_OF(sides); i++) {
		setsockopt(sides[i], IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
		connection->flows[i] = (struct flow){
			.connection = connection,
			.from = sides[i],
			.to = sides[!i],
			.cleared = i == 0 && names_are_checked(connection) ? 0 : UINT64_MAX};
		await(&connection->flows[i], sides[i], EV_READ);
	}
}

void pump_stop(struct connection *connection)
{
	for (struct flow *flow = connection->flows;
	     flow < connection->flows + 2 && flow->connection; flow++) {
		event_del(&flow->event);
		if (!flow->held)
			continue;
		fd_close(&flow->pipe.reading);
		fd_close(&flow->pipe.writing);
		connection->net->pipe_count--;
	}
}
