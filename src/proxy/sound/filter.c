/* The sound filter's loop: it moves bytes between the sockets and their sessions. */
#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/fd.h"
#include "proxy/dialer.h"
#include "proxy/sound/session.h"

enum {
	CHUNK_SIZE = 64 << 10
};

struct connection {
	struct session session; /* Zeroed if this place is free. */
	int sockets[SIDE_COUNT];
};

struct filter {
	struct sound sound;
	struct connection connections[SOUND_MOST_CONNECTIONS];
	int listener, dialer, launcher;
	unsigned int refusals_told;
};

static void end_connection(struct connection *connection)
{
	session_close(&connection->session);
	for (enum side side = 0; side < SIDE_COUNT; side++)
		fd_close(&connection->sockets[side]);
}

static void tell_refusals(struct filter *filter)
{
	for (enum sound_refusal refusal = 0; refusal < SOUND_REFUSAL_COUNT; refusal++)
		if (filter->sound.refusals & ~filter->refusals_told & 1U << refusal)
			message_send(filter->launcher, SOUND_REFUSED, (int)refusal);
	filter->refusals_told = filter->sound.refusals;
}

static struct connection *find_free_place(struct filter *filter)
{
	for (size_t i = 0; i < SOUND_MOST_CONNECTIONS; i++)
		if (!filter->connections[i].session.sound)
			return &filter->connections[i];
	filter->sound.refusals |= 1U << SOUND_REFUSED_CONNECTION;
	tell_refusals(filter);
	return NULL;
}

static int admit(struct filter *filter, struct error *err)
{
	AUTO_CLOSE int client = accept4(filter->listener, NULL, NULL, SOCK_CLOEXEC);
	struct connection *connection = client < 0 ? NULL : find_free_place(filter);
	int server = -1;

	if (client < 0 && errno != EAGAIN && errno != ECONNABORTED)
		return error_errno(err, "cannot accept a client");
	if (!connection)
		return 0;
	TRY(dialer_ask(filter->dialer, &server, err));
	connection->sockets[CLIENT] = fd_take(&client);
	connection->sockets[SERVER] = server;
	if (!session_open(&connection->session, &filter->sound) || server < 0)
		end_connection(connection);
	return 0;
}

static size_t backlog(const struct session *session, enum side side)
{
	return evbuffer_get_length(session->to[side]);
}

/* While a client does not read, neither side is heard: no request overtakes the server's news. */
static struct pollfd watch(const struct connection *connection, enum side side)
{
	const struct session *session = &connection->session;

	if (!session->sound)
		return (struct pollfd){.fd = -1};

	const bool has_room = backlog(session, CLIENT) < CHUNK_SIZE &&
			      (side == SERVER || backlog(session, SERVER) < CHUNK_SIZE);

	return (struct pollfd){.fd = connection->sockets[side],
			       .events = (short)((has_room ? POLLIN : 0) |
						 (backlog(session, side) ? POLLOUT : 0))};
}

/* recv() takes no descriptors: the kernel closes any that were sent along. */
static bool receive(struct connection *connection, enum side side)
{
	char bytes[CHUNK_SIZE];
	const ssize_t size = recv(connection->sockets[side], bytes, sizeof(bytes), MSG_DONTWAIT);

	if (size < 0)
		return errno == EAGAIN;
	return size > 0 && evbuffer_add(connection->session.from[side], bytes, (size_t)size) == 0 &&
	       session_hear(&connection->session, side);
}

static bool flush(struct connection *connection, enum side side)
{
	struct evbuffer *output = connection->session.to[side];
	struct iovec parts[16];
	const size_t count = (size_t)evbuffer_peek(output, -1, NULL, parts, COUNT_OF(parts));

	if (evbuffer_get_length(output) == 0)
		return true;

	const ssize_t size = sendmsg(connection->sockets[side],
				     &(struct msghdr){.msg_iov = parts, .msg_iovlen = count},
				     MSG_DONTWAIT | MSG_NOSIGNAL);

	return size < 0 ? errno == EAGAIN : evbuffer_drain(output, (size_t)size) == 0;
}

/* A hang-up ends it at once: a restarted server gives its streams' numbers to others. */
static void attend(struct filter *filter, struct connection *connection,
		   const struct pollfd polled[SIDE_COUNT])
{
	bool goes_on = true;

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		if (goes_on && polled[side].revents & POLLIN)
			goes_on = receive(connection, side);
		goes_on &= !(polled[side].revents & (POLLHUP | POLLERR));
	}
	/* Before the client hears of it and exits. */
	tell_refusals(filter);
	for (enum side side = 0; side < SIDE_COUNT; side++)
		goes_on &= flush(connection, side);
	if (!goes_on)
		end_connection(connection);
}

static int take_turn(struct filter *filter, struct error *err)
{
	struct pollfd polled[1 + SOUND_MOST_CONNECTIONS * SIDE_COUNT] = {
		{.fd = filter->listener, .events = POLLIN}};
	struct pollfd *pairs = polled + 1;

	for (size_t i = 0; i + 1 < COUNT_OF(polled); i++)
		pairs[i] = watch(&filter->connections[i / SIDE_COUNT], i % SIDE_COUNT);
	if (poll(polled, COUNT_OF(polled), -1) < 0)
		return errno == EINTR ? 0 : error_errno(err, "cannot wait for its clients");
	for (size_t i = 0; i < SOUND_MOST_CONNECTIONS; i++, pairs += SIDE_COUNT)
		if (pairs[CLIENT].revents || pairs[SERVER].revents)
			attend(filter, &filter->connections[i], pairs);
	return polled[0].revents ? admit(filter, err) : 0;
}

int sound_filter_serve(void *service_filter, int launcher, struct error *err)
{
	const struct service_filter *service = service_filter;
	AUTO_ARENA struct arena arena = {0};
	struct filter *filter = arena_alloc(&arena, sizeof(*filter));

	filter->sound.plan = service->plan;
	filter->listener = service->listener;
	filter->dialer = service->dialer;
	filter->launcher = launcher;
	for (;;)
		TRY(take_turn(filter, err));
}
