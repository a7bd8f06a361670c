#include "proxy/wayland/wire.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/socket.h"

void wayland_put_word(struct wayland_batch *batch, uint32_t word)
{
	batch->words[batch->count++] = word;
	batch->words[batch->header + 1] += sizeof(word) << 16;
}

void wayland_put_request(struct wayland_batch *batch, uint32_t object, uint32_t opcode)
{
	batch->header = batch->count;
	batch->words[batch->count++] = object;
	batch->words[batch->count++] = 8 << 16 | opcode;
}

void wayland_put_text(struct wayland_batch *batch, const char *text)
{
	size_t size = strlen(text) + 1;

	wayland_put_word(batch, (uint32_t)size);
	for (size_t done = 0; done < size; done += sizeof(uint32_t)) {
		uint32_t word = 0;

		memcpy(&word, text + done, strnlen(text + done, sizeof(word)));
		wayland_put_word(batch, word);
	}
}

static int receive(int connection, void *bytes, size_t size, struct error *err)
{
	ssize_t got = size ? TEMP_FAILURE_RETRY(recv(connection, bytes, size, MSG_WAITALL)) : 0;

	if (got == (ssize_t)size)
		return 0;
	if (got < 0 && errno == EAGAIN)
		return error_set(err, ETIMEDOUT, "the compositor has not answered in %d seconds",
				 WAYLAND_PATIENCE_SECONDS);
	return error_set(err, EPIPE, "the compositor closed the connection");
}

int wayland_read_event(int connection, struct wayland_event *event, struct error *err)
{
	uint32_t header[2] = {0};

	TRY(receive(connection, header, sizeof(header), err));

	size_t size = (header[1] >> 16) - sizeof(header);

	*event = (struct wayland_event){.object = header[0], .opcode = header[1] & 0xffff};
	if (size > WAYLAND_MOST_WORDS * sizeof(uint32_t))
		return error_set(err, EPROTO, "the server does not speak Wayland");
	TRY(receive(connection, event->words, size, err));
	if (event->object == DISPLAY && event->opcode == DISPLAY_ERROR)
		return error_set(err, EPROTO, "the compositor refuses: %s",
				 (char *)&event->words[3]);
	return 0;
}

int wayland_send_and_sync(int connection, struct wayland_batch *batch, uint32_t done,
			  const int *fds, size_t fd_count, struct error *err)
{
	wayland_put_request(batch, DISPLAY, DISPLAY_SYNC);
	wayland_put_word(batch, done);
	if (socket_send(connection, batch->words, batch->count * sizeof(uint32_t), fds, fd_count) <
	    0)
		return error_errno(err, "cannot write to the compositor");
	return 0;
}
