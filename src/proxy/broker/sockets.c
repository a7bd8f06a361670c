/*
 * The sandbox's loopback. Landlock lets the command connect no TCP socket, so the broker does that,
 * with its own descriptor of the same socket. It lets go of that as soon as it can, since a socket
 * stays open while anyone has it.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/fd.h"
#include "proxy/broker/state.h"
#include "proxy/guard/peek.h"

enum {
	SWEEP_EVERY = 256
};

static struct answer result_of(int value)
{
	return (struct answer){.kind = ANSWER_RESULT, .value = value};
}

/* 0 unless that descriptor is a socket. */
static ino_t inode_of(uint32_t owner, int number)
{
	AUTO_ARENA struct arena arena = {0};
	struct stat status;

	return stat(arena_format(&arena, "%u/fd/%d", owner, number), &status) == 0 &&
			       S_ISSOCK(status.st_mode)
		       ? status.st_ino
		       : 0;
}

static struct fresh_socket *find(const struct broker *broker, ino_t inode)
{
	LIST_EACH(socket, broker->sockets)
		if (socket->inode == inode)
			return socket;
	return NULL;
}

static void let_go(struct broker *broker, struct fresh_socket *socket)
{
	close(socket->fd);
	*socket = broker->sockets.items[--broker->sockets.count];
}

/* One that the command has bound and closed would still hold its port. */
static void let_go_of_closed(struct broker *broker)
{
	for (size_t i = broker->sockets.count; i-- > 0;) {
		struct fresh_socket *socket = &broker->sockets.items[i];

		if (!socket->is_awaited && inode_of(socket->owner, socket->number) != socket->inode)
			let_go(broker, socket);
	}
}

static struct answer make(struct broker *broker, const struct seccomp_notif *call)
{
	const int flags = (int)call->data.args[1];
	const int type = flags & ~(SOCK_NONBLOCK | SOCK_CLOEXEC);
	const int protocol = (int)call->data.args[2];
	struct stat status;

	if ((type != SOCK_STREAM && type != SOCK_DGRAM) ||
	    (protocol && protocol != (type == SOCK_STREAM ? IPPROTO_TCP : IPPROTO_UDP)))
		return result_of(-EPROTONOSUPPORT);
	if (broker->sockets.count % SWEEP_EVERY == 0)
		let_go_of_closed(broker);

	AUTO_CLOSE int fd = loopback_socket(&broker->order->key, (int)call->data.args[0], flags);
	const struct answer answer = answer_descriptor(fd, flags & SOCK_CLOEXEC);
	const int number = broker_give(broker, call->id, answer);

	if (number >= 0 && type == SOCK_STREAM && fstat(fd, &status) == 0)
		LIST_ADD(&broker->guard.arena, broker->sockets,
			 (struct fresh_socket){.fd = fd_take(&fd),
					       .inode = status.st_ino,
					       .owner = call->pid,
					       .number = number});
	if (answer.value == -ENOPROTOOPT)
		refusal_send(
			&broker->guard.launcher,
			refusal_of(
				REFUSAL_NOTICE,
				"the command has no loopback, since this kernel lacks CONFIG_TCP_MD5SIG",
				"", ""));
	return (struct answer){.kind = ANSWER_NONE};
}

/* Starts the connection, or asks how far it is. A second call often finds it made. */
static int advance(const struct fresh_socket *socket)
{
	int was_nonblocking = fcntl(socket->fd, F_GETFL) & O_NONBLOCK;
	int result = -EINPROGRESS;

	ioctl(socket->fd, FIONBIO, &(int){1});
	for (int round = 0; round < 2 && result == -EINPROGRESS; round++)
		if (connect(socket->fd, &socket->peer.any, sizeof(socket->peer)) == 0)
			result = 0;
		else if (errno != EALREADY)
			result = -errno;
	ioctl(socket->fd, FIONBIO, &was_nonblocking);
	return result;
}

static struct answer start_connection(struct broker *broker, const struct seccomp_notif *call)
{
	const ino_t inode = inode_of(call->pid, (int)call->data.args[0]);
	struct fresh_socket *socket = find(broker, inode);
	union ip_endpoint peer = {0};

	if (!inode ||
	    peek_bytes(call, 1, &peer, MIN((uint32_t)call->data.args[2], sizeof(peer))) < 0 ||
	    (peer.any.sa_family != AF_INET && peer.any.sa_family != AF_INET6))
		return (struct answer){.kind = ANSWER_PASS};

	int result = broker_check_peer(broker, &peer);

	/* Some programs connect again to learn whether the first call has succeeded. */
	if (result < 0 || !socket)
		return result_of(result < 0 ? result : -EISCONN);
	if (socket->is_awaited)
		return result_of(-EALREADY);
	socket->peer = peer;
	socket->call = call->id;
	result = advance(socket);
	socket->is_awaited = result == -EINPROGRESS && !(fcntl(socket->fd, F_GETFL) & O_NONBLOCK);
	if (socket->is_awaited)
		return (struct answer){.kind = ANSWER_NONE};
	if (result == 0 || result == -EINPROGRESS)
		let_go(broker, socket);
	return result_of(result);
}

struct answer broker_socket(struct broker *broker, const struct seccomp_notif *call)
{
	if (call->data.nr == SYS_socket)
		return make(broker, call);
	if (call->data.nr == SYS_connect)
		return start_connection(broker, call);

	struct fresh_socket *socket = find(broker, inode_of(call->pid, (int)call->data.args[0]));

	if (call->data.nr == SYS_bind)
		let_go_of_closed(broker);
	else if (socket && !socket->is_awaited)
		let_go(broker, socket);
	return (struct answer){.kind = ANSWER_PASS};
}

static void answer_awaited(struct broker *broker)
{
	for (size_t i = broker->sockets.count; i-- > 0;) {
		struct fresh_socket *socket = &broker->sockets.items[i];
		const int result = socket->is_awaited ? advance(socket) : -EINPROGRESS;
		const uint64_t call = socket->call;

		if (result == -EINPROGRESS)
			continue;
		let_go(broker, socket);
		broker_give(broker, call, result_of(result));
	}
}

void broker_await(struct broker *broker, int fd)
{
	for (;;) {
		AUTO_ARENA struct arena arena = {0};
		LIST(struct pollfd) polled = {0};

		LIST_ADD(&arena, polled, (struct pollfd){.fd = fd, .events = POLLIN});
		LIST_EACH(socket, broker->sockets)
			if (socket->is_awaited)
				LIST_ADD(&arena, polled,
					 (struct pollfd){.fd = socket->fd, .events = POLLOUT});
		if (polled.count == 1 || poll(polled.items, polled.count, -1) < 0)
			return;
		answer_awaited(broker);
		if (polled.items[0].revents)
			return;
	}
}
