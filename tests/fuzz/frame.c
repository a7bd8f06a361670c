/* All that the frame of a private X server hears on Wayland, and the icons that it hears on X11. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/fd.h"
#include "base/socket.h"
#include "fuzz/fuzz.h"
#include "proxy/x11/link.h"
#include "proxy/x11/wayland_frame.h"

static void check_icon(struct frame *frame, const void *words, size_t size)
{
	const uint32_t *next = words;

	for (size_t left = size / sizeof(*next); left > 0;) {
		const uint64_t count = 2 + (uint64_t)next[0] * next[1];

		if (count > left)
			abort();
		left -= count;
		next += count;
	}
}

/* The first two bytes are the message's type and value. */
static void hear_bridge(struct wayland_frame *self, const char *bytes, size_t size)
{
	AUTO_CLOSE int bridge = -1;

	if (size < 2 || socket_pair(&bridge, &self->frame.bridge) < 0)
		return;
	if (bytes[0] == LINK_CLIP || bytes[0] == LINK_ICON)
		message_give_fd(bridge, bytes[0], bytes[1], fd_from_bytes(bytes + 2, size - 2));
	else
		message_send_data(bridge, bytes[0], bytes[1], bytes + 2, size - 2);
	frame_hear_bridge(&self->frame);
	fd_close(&self->frame.bridge);
	if (strpbrk(self->frame.title, "\n\r\033") || strpbrk(self->frame.instance, "\n\r\033"))
		abort();
}

static bool hear_side(struct wayland_frame *self, enum wayland_side side, const char *bytes,
		      size_t size)
{
	struct wayland_stream *stream = &self->connection.session.from[side];
	struct error err;

	memcpy(stream->bytes + stream->size, bytes, size);
	stream->size += size;
	return wayland_frame_hear(self, side, &err) == 0;
}

/* Each piece has two bytes before it: who sends it, and half its size. */
void fuzz_frame(const struct input *input)
{
	struct wayland_frame *self = calloc(1, sizeof(*self));
	struct frame_methods methods = wayland_frame_methods;
	const char *end = input->bytes + MIN(input->size, UINT16_MAX);

	if (!self)
		return;
	methods.set_icon = check_icon;
	self->frame = (struct frame){.methods = &methods, .bridge = -1};
	self->connection.ends[WAYLAND_CLIENT].socket = -1;
	self->connection.ends[WAYLAND_COMPOSITOR].socket = -1;
	for (const char *next = input->bytes; end - next >= 2;) {
		const unsigned int sender = (uint8_t)next[0] % (WAYLAND_SIDE_COUNT + 1);
		const size_t size = MIN((size_t)(uint8_t)next[1] * 2, (size_t)(end - next) - 2);

		if (sender == WAYLAND_SIDE_COUNT)
			hear_bridge(self, next + 2, size);
		else if (!hear_side(self, sender, next + 2, size))
			break;
		next += 2 + size;
	}
	fd_close_if_set(&self->clipboard.reading);
	clip_begin(&self->frame.held, CLIP_NOTHING);
	free(self);
}
