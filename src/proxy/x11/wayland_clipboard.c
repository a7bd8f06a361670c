/* The frame's part in a compositor's clipboard. That tells only the client with the focus of it. */
#include <limits.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/fd.h"
#include "base/text.h"
#include "proxy/x11/wayland_frame.h"

enum {
	MANAGER_CREATE_SOURCE = 0,
	DEVICE_SET_SELECTION = 1,
	SOURCE_OFFER = 0,
	SOURCE_DESTROY = 1,
	OFFER_RECEIVE = 1,
	OFFER_DESTROY = 2,

	DEVICE_DATA_OFFER = 0,
	DEVICE_ENTER = 1,
	DEVICE_SELECTION = 5,
	SOURCE_SEND = 1,
	OFFER_OFFER = 0,
};

#define REQUEST(...) wayland_frame_send(self, WAYLAND_COMPOSITOR, __VA_ARGS__)

/* The old source goes last, so that the clipboard is never empty in between. */
void wayland_clipboard_offer(struct frame *frame)
{
	struct wayland_frame *self = (struct wayland_frame *)frame;
	struct wayland_clipboard *clipboard = &self->clipboard;
	const uint32_t old = clipboard->source;

	if (!self->has_data_device)
		return;
	fd_close_if_set(&clipboard->reading);
	for (size_t i = 0; i < COUNT_OF(clipboard->transfers); i++)
		fd_close_if_set(&clipboard->transfers[i].pipe);
	clipboard->source = OWN_SOURCE + (old == OWN_SOURCE);
	snprintf(clipboard->mark, sizeof(clipboard->mark), "application/x-fortify-%d", getpid());
	REQUEST(OWN_DATA_MANAGER, MANAGER_CREATE_SOURCE, "u", clipboard->source);
	for (size_t i = 0; i < CLIP_TYPE_COUNT; i++)
		if (clip_types[i].kind == frame->held.kind)
			REQUEST(clipboard->source, SOURCE_OFFER, "s", clip_types[i].name);
	REQUEST(clipboard->source, SOURCE_OFFER, "s", clipboard->mark);
	REQUEST(OWN_DATA_DEVICE, DEVICE_SET_SELECTION, "uu", clipboard->source, clipboard->serial);
	if (old)
		REQUEST(old, SOURCE_DESTROY, "");
}

static void fetch(struct wayland_frame *self, uint32_t offer)
{
	struct wayland_clipboard *clipboard = &self->clipboard;
	AUTO_CLOSE int writing = -1;

	fd_close_if_set(&clipboard->reading);
	clip_begin(&clipboard->fetched, CLIP_NOTHING);
	if (clipboard->types >> CLIP_TYPE_COUNT)
		return;
	if (!clipboard->types || fd_pipe(&clipboard->reading, &writing) < 0) {
		frame_paste(&self->frame, &clipboard->fetched);
		return;
	}

	const struct clip_type *best = &clip_types[__builtin_ctz(clipboard->types)];

	clip_begin(&clipboard->fetched, best->kind);
	REQUEST(offer, OFFER_RECEIVE, "sh", best->name, writing);
}

static void note_type(struct wayland_clipboard *clipboard, const char *type)
{
	for (size_t i = 0; i < CLIP_TYPE_COUNT; i++)
		if (text_equal(type, clip_types[i].name))
			clipboard->types |= 1U << i;
	if (clipboard->source && text_equal(type, clipboard->mark))
		clipboard->types |= 1U << CLIP_TYPE_COUNT;
}

static void begin_transfer(struct wayland_clipboard *clipboard, int pipe)
{
	struct pipe_transfer *transfer =
		&clipboard->transfers[clipboard->transfer_count++ % COUNT_OF(clipboard->transfers)];

	fd_close_if_set(&transfer->pipe);
	*transfer = (struct pipe_transfer){.pipe = MAX(pipe, 0)};
}

void wayland_clipboard_hear(struct wayland_frame *self, const struct wayland_message *event)
{
	struct wayland_clipboard *clipboard = &self->clipboard;

	if (event->object >= OWN_END && event->opcode == OFFER_OFFER) {
		note_type(clipboard, wayland_text(event, 0));
	} else if (event->object - OWN_SOURCE < 2 && event->opcode == SOURCE_SEND) {
		begin_transfer(clipboard, wayland_take_fd(&self->connection, WAYLAND_COMPOSITOR));
	} else if (event->object != OWN_DATA_DEVICE) {
		return;
	} else if (event->opcode == DEVICE_DATA_OFFER) {
		clipboard->types = 0;
	} else if (event->opcode == DEVICE_ENTER && wayland_word(event, 4)) {
		REQUEST(wayland_word(event, 4), OFFER_DESTROY, "");
	} else if (event->opcode == DEVICE_SELECTION && wayland_word(event, 0)) {
		fetch(self, wayland_word(event, 0));
		REQUEST(wayland_word(event, 0), OFFER_DESTROY, "");
	}
}

void wayland_clipboard_watch(const struct wayland_clipboard *clipboard, struct pollfd *polled)
{
	*polled++ = (struct pollfd){.fd = clipboard->reading ?: -1, .events = POLLIN};
	for (size_t i = 0; i < COUNT_OF(clipboard->transfers); i++)
		polled[i] = (struct pollfd){.fd = clipboard->transfers[i].pipe ?: -1,
					    .events = POLLOUT};
}

static void read_piece(struct wayland_frame *self)
{
	struct wayland_clipboard *clipboard = &self->clipboard;
	char piece[1 << 16];
	const ssize_t size = read(clipboard->reading, piece, sizeof(piece));

	if (size > 0)
		clip_add(&clipboard->fetched, piece, (size_t)size);
	if (size > 0 && clipboard->fetched.kind != CLIP_NOTHING)
		return;
	fd_close_if_set(&clipboard->reading);
	frame_paste(&self->frame, &clipboard->fetched);
}

/* A pipe that poll() has found ready takes so much without a wait. */
static void write_piece(const struct clip *held, struct pipe_transfer *transfer)
{
	const ssize_t size = transfer->done >= held->size
				     ? 0
				     : write(transfer->pipe, held->bytes + transfer->done,
					     MIN(PIPE_BUF, held->size - transfer->done));

	if (size > 0)
		transfer->done += (size_t)size;
	else
		fd_close_if_set(&transfer->pipe);
}

void wayland_clipboard_attend(struct wayland_frame *self, const struct pollfd *polled)
{
	for (size_t i = 0; i < COUNT_OF(self->clipboard.transfers); i++)
		if (polled[1 + i].revents)
			write_piece(&self->frame.held, &self->clipboard.transfers[i]);
	if (polled[0].revents)
		read_piece(self);
}
