#include "base/message.h"

#include <errno.h>
#include <poll.h>
#include <stdalign.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/socket.h"

/* It is sent only as far as it is used. */
struct packet {
	int32_t type;
	int32_t value;
	union {
		struct error failure;
		char data[sizeof(struct error)];
	};
};

#define SHORT_SIZE offsetof(struct packet, failure)

void message_close(struct message *message)
{
	fd_close(&message->fd);
}

/* If it is lost, the peer gets the end of file. Otherwise it could wait for ever. */
static int send_packet(int socket, const struct packet *packet, size_t size, int fd)
{
	const int result = socket_send(socket, packet, size, &fd, fd >= 0);
	const int code = errno;

	if (result < 0 && error_may_pass(code))
		shutdown(socket, SHUT_RDWR);
	errno = code;
	return result;
}

int message_send_fd(int socket, int type, int value, int fd)
{
	struct packet packet;

	packet.type = type;
	packet.value = value;
	return send_packet(socket, &packet, SHORT_SIZE, fd);
}

int message_give_fd(int socket, int type, int value, int fd)
{
	AUTO_CLOSE int owned = fd;

	return owned < 0 ? -1 : message_send_fd(socket, type, value, owned);
}

int message_send_data(int socket, int type, int value, const void *data, size_t size)
{
	struct packet packet = {.type = type, .value = value};

	memcpy(packet.data, data, size);
	return send_packet(socket, &packet, SHORT_SIZE + size, -1);
}

int message_send(int socket, int type, int value)
{
	return message_send_fd(socket, type, value, -1);
}

int message_offer(int socket, int type, int value)
{
	return socket_send(socket, (const int32_t[]){type, value}, SHORT_SIZE, NULL, 0);
}

int message_write(int socket, int type, int value)
{
	return fd_write_all(socket, (const int32_t[]){type, value}, SHORT_SIZE);
}

int message_send_failure(int socket, const struct error *failure)
{
	struct packet packet = {.type = MESSAGE_FAILED, .failure = *failure};

	return send_packet(socket, &packet, sizeof(packet), -1);
}

static int received_fd(struct msghdr *header)
{
	struct cmsghdr *rights = CMSG_FIRSTHDR(header);
	int fds[2] = {-1, -1}; /* Padding leaves room for a second one. */

	if (rights && rights->cmsg_level == SOL_SOCKET && rights->cmsg_type == SCM_RIGHTS)
		memcpy(fds, CMSG_DATA(rights), rights->cmsg_len - CMSG_LEN(0));
	fd_close(&fds[1]);
	return fds[0];
}

static int take_failure(const struct error *failure, struct error *err)
{
	*err = *failure;
	err->text[sizeof(err->text) - 1] = '\0';
	err->remedy[sizeof(err->remedy) - 1] = '\0';
	if (err->code <= 0)
		err->code = EPROTO;
	return -err->code;
}

static bool is_legal(const struct message_rule *rules, unsigned int phase, int type, bool has_fd)
{
	for (const struct message_rule *rule = rules; rule->type; rule++)
		if (rule->type == type && rule->phases & phase)
			return rule->fd == FD_MAYBE || has_fd == (rule->fd == FD_ALWAYS);
	return false;
}

bool message_is_waiting(int socket)
{
	return poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, 0) > 0;
}

int message_receive(int socket, const struct message_rule *rules, unsigned int phase,
		    struct message *message, struct error *err)
{
	struct packet packet;
	alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
	struct iovec data = {.iov_base = &packet, .iov_len = sizeof(packet)};
	struct msghdr header = {.msg_iov = &data,
				.msg_iovlen = 1,
				.msg_control = control,
				.msg_controllen = sizeof(control)};
	ssize_t size;

	*message = (struct message){.fd = -1};
	/* A peer that left messages unread causes one ECONNRESET; its last words follow that. */
	do
		size = recvmsg(socket, &header, MSG_CMSG_CLOEXEC);
	while (size < 0 && (errno == EINTR || errno == ECONNRESET));
	if (size < 0)
		return error_errno(err, "cannot read the set-up socket");
	if (size == 0)
		return error_set(err, EPIPE, "the sandbox ended without saying why");

	AUTO_CLOSE int fd = received_fd(&header);

	if (header.msg_flags & MSG_CTRUNC)
		return error_set(err, EMFILE, "cannot receive a descriptor: %s", strerror(EMFILE));
	if (size == sizeof(packet) && packet.type == MESSAGE_FAILED)
		return take_failure(&packet.failure, err);
	if (size < (ssize_t)SHORT_SIZE || !is_legal(rules, phase, packet.type, fd >= 0))
		return error_set(err, EPROTO, "unexpected message on the set-up socket");
	*message = (struct message){.type = packet.type, .value = packet.value, .fd = fd_take(&fd)};
	memcpy(message->data, packet.data, (size_t)size - SHORT_SIZE);
	return 0;
}

static int expect(int socket, int type, bool with_fd, struct message *message, struct error *err)
{
	const struct message_rule rules[] = {
		{.type = type, .phases = PHASE_ONLY, .fd = with_fd ? FD_ALWAYS : FD_NEVER}, {0}};

	return message_receive(socket, rules, PHASE_ONLY, message, err);
}

int message_expect(int socket, int type, int *fd, struct error *err)
{
	struct message message;

	TRY(expect(socket, type, fd, &message, err));
	if (fd)
		*fd = message.fd;
	return 0;
}

int message_expect_value(int socket, int type, int *value, struct error *err)
{
	struct message message;

	TRY(expect(socket, type, false, &message, err));
	*value = message.value;
	return 0;
}
