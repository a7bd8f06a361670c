/*
 * The frame on a Wayland desktop. It stands in Xwayland's one connection, behind the Wayland
 * filter's rules, because only the client that has the focus may use the clipboard. Xwayland draws
 * on a surface, but the window around that is ours: we play the screen and the window for Xwayland.
 */
#pragma once

#include <poll.h>

#include "proxy/wayland/filter.h"
#include "proxy/x11/frame.h"

/* Our objects. Xwayland has a few dozen, and numbers them from 2. */
enum {
	OWN_FIRST = 1000,
	OWN_DATA_MANAGER = OWN_FIRST,
	OWN_DATA_DEVICE,
	OWN_SOURCE, /* Two, which take turns. */
	OWN_DECORATION_MANAGER = OWN_SOURCE + 2,
	OWN_XDG_SURFACE,
	OWN_TOPLEVEL,
	OWN_DECORATION,
	OWN_END,
};

struct wayland_clipboard {
	uint32_t serial; /* Of the user's latest input. */
	uint32_t source; /* Ours, or 0. */
	char mark[32];	 /* A type by which we know our own offer. */
	/* Of the latest offer: a bit for each of the clip_types, and the next for our mark. */
	unsigned int types;
	int reading; /* A pipe, or 0. */
	struct clip fetched;
	struct pipe_transfer {
		int pipe; /* 0 if there is none. */
		size_t done;
	} transfers[8]; /* A new one replaces the oldest. */
	size_t transfer_count;
};

/* Its starter fills in the bridge, and the sockets of the ends. The rest starts zeroed. */
struct wayland_frame {
	struct frame frame;
	struct wayland_connection connection;
	struct wayland_clipboard clipboard;
	size_t unwanted_events;

	/* Of Xwayland's objects: what they are, where that matters, and some of their numbers. */
	uint8_t kinds[OWN_FIRST];
	uint32_t seat, shell, output, surface, xdg_surface, toplevel;
	uint32_t withheld; /* A buffer, which waits for the window. */
	uint32_t callback; /* Xwayland draws no more until this is done. */

	uint32_t output_name;
	bool has_data_manager, has_data_device, has_decorations;
	bool is_shown, is_configured, is_resized;
	uint32_t width, height;
	int64_t kept_at; /* When we last kept a buffer of an earlier size. */
};

/* Passes on the whole messages that SIDE's stream has gained, or acts on them. */
int wayland_frame_hear(struct wayland_frame *self, enum wayland_side side, struct error *err);
helper_step wayland_frame_serve;
extern const struct frame_methods wayland_frame_methods;

/* The rest is between its two files. */

/* Each letter of FORMAT is an argument: u for a word, s for a text, h for a descriptor. */
void wayland_frame_send(const struct wayland_frame *self, enum wayland_side to, uint32_t object,
			uint32_t opcode, const char *format, ...);
/* An EVENT of the data device, a source or an offer. */
void wayland_clipboard_hear(struct wayland_frame *self, const struct wayland_message *event);
void wayland_clipboard_offer(struct frame *frame);
/* Goes on with the transfers. POLLED has a place for the one that is read, and then for each other.
 */
void wayland_clipboard_watch(const struct wayland_clipboard *clipboard, struct pollfd *polled);
void wayland_clipboard_attend(struct wayland_frame *self, const struct pollfd *polled);
