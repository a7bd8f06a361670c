#include "base/message.h"

#include <errno.h>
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

int message_send_fd(int socket, enum message_type type, int value, int fd)
{
	struct packet packet;

	packet.type = (int32_t)type;
	packet.value = value;
	return socket_send(socket, &packet, SHORT_SIZE, &fd, fd >= 0);
}

int message_send_data(int socket, enum message_type type, int value, const void *data, size_t size)
{
	struct packet packet = {(int32_t)type, value};

	memcpy(packet.data, data, size);
	return socket_send(socket, &packet, SHORT_SIZE + size, NULL, 0);
}

int message_send(int socket, enum message_type type, int value)
{
	return message_send_fd(socket, type, value, -1);
}

int message_write(int socket, enum message_type type, int value)
{
	return fd_write_all(socket, (const int32_t[]){(int32_t)type, value}, SHORT_SIZE);
}

int message_send_failure(int socket, const struct error *failure)
{
	struct packet packet = {.type = MESSAGE_FAILED, .failure = *failure};

	return socket_send(socket, &packet, sizeof(packet), NULL, 0);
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

int message_receive(int socket, struct message *message, struct error *err)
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
	if (size < (ssize_t)SHORT_SIZE || packet.type < MESSAGE_MAPPED ||
	    packet.type >= MESSAGE_FAILED)
		return error_set(err, EPROTO, "malformed message on the set-up socket");
	*message = (struct message){.type = packet.type, .value = packet.value, .fd = fd_take(&fd)};
	memcpy(message->data, packet.data, (size_t)size - SHORT_SIZE);
	return 0;
}

static int expect(int socket, enum message_type type, bool with_fd, struct message *message,
		  struct error *err)
{
	TRY(message_receive(socket, message, err));
	if (message->type == type && (message->fd >= 0) == with_fd)
		return 0;
	fd_close(&message->fd);
	return error_set(err, EPROTO, "unexpected message on the set-up socket");
}

int message_expect(int socket, enum message_type type, int *fd, struct error *err)
{
	struct message message;

	TRY(expect(socket, type, fd, &message, err));
	if (fd)
		*fd = message.fd;
	return 0;
}

int message_expect_value(int socket, enum message_type type, int *value, struct error *err)
{
	struct message message;

	TRY(expect(socket, type, false, &message, err));
	*value = message.value;
	return 0;
}
