#include "proxy/x11/wayland_frame.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "base/clock.h"
#include "base/fd.h"
#include "base/socket.h"
#include "base/text.h"
#include "proxy/wayland/wire.h"
#include "proxy/x11/link.h"

/* Requests, and then events. */
enum {
	DESTROY = 0, /* Of a buffer, a keyboard, and each part of a window. */
	SEAT_GET_POINTER = 0,
	SEAT_GET_KEYBOARD = 1,
	DMABUF_GET_DEFAULT_FEEDBACK = 2,
	DMABUF_GET_SURFACE_FEEDBACK = 3,
	SURFACE_ATTACH = 1,
	SURFACE_DAMAGE = 2,
	SURFACE_FRAME = 3,
	SURFACE_COMMIT = 6,
	SHELL_GET_XDG_SURFACE = 2,
	XDG_SURFACE_GET_TOPLEVEL = 1,
	XDG_SURFACE_ACK_CONFIGURE = 4,
	TOPLEVEL_SET_TITLE = 2,
	TOPLEVEL_SET_APP_ID = 3,
	MANAGER_GET = 1, /* A data device, or a decoration. */
	DECORATION_SET_MODE = 1,

	DISPLAY_DELETE_ID = 1,
	REGISTRY_GLOBAL_REMOVE = 1,
	CALLBACK_DONE = 0,
	BUFFER_RELEASE = 0,
	OUTPUT_GEOMETRY = 0,
	OUTPUT_MODE = 1,
	OUTPUT_DONE = 2,
	POINTER_BUTTON = 3,
	KEYBOARD_KEYMAP = 0,
	KEYBOARD_ENTER = 1,
	KEYBOARD_LEAVE = 2,
	KEYBOARD_KEY = 3,
	FEEDBACK_FORMAT_TABLE = 1,
	CONFIGURE = 0,
	TOPLEVEL_CLOSE = 1,
};

enum {
	MODE_CURRENT = 1,
	REFRESH_MILLIHERTZ = 60000,
	DRAWN_BY_COMPOSITOR = 2,
	KEEP_BUFFERS_MS = 1000,
};

enum kind {
	KIND_PLAIN,
	KIND_REGISTRY,
	KIND_SEAT,
	KIND_POINTER,
	KIND_KEYBOARD,
	KIND_DMABUF,
	KIND_FEEDBACK,
	KIND_SHELL,
	KIND_BUFFER,
	KIND_OLD_BUFFER,  /* Of an earlier size. */
	KIND_KEPT_BUFFER, /* Likewise, and we keep Xwayland from using it. */
	/* The compositor never hears of the rest. */
	KIND_OUTPUT,
	KIND_XDG_SURFACE,
	KIND_TOPLEVEL,
};

/*
 * All that Xwayland is shown. With another it might get an object from the compositor, whose number
 * would leave a gap after our offers, or a descriptor of which we do not know.
 */
static const struct global {
	const char *interface;
	enum kind kind;
} globals[] = {
	{.interface = "wl_seat", .kind = KIND_SEAT},
	{.interface = "wl_output", .kind = KIND_OUTPUT},
	{.interface = "xdg_wm_base", .kind = KIND_SHELL},
	{.interface = "zwp_linux_dmabuf_v1", .kind = KIND_DMABUF},
	{.interface = "wl_compositor"},
	{.interface = "wl_shm"},
	{.interface = "wl_drm"},
	{.interface = "wp_viewporter"},
	{.interface = "zwp_pointer_constraints_v1"},
	{.interface = "zwp_pointer_gestures_v1"},
	{.interface = "zwp_relative_pointer_manager_v1"},
};

/* The requests whose first argument is a new object that matters to us. */
static const struct {
	uint8_t parent, opcode, kind;
} births[] = {
	{.parent = KIND_SEAT, .opcode = SEAT_GET_POINTER, .kind = KIND_POINTER},
	{.parent = KIND_SEAT, .opcode = SEAT_GET_KEYBOARD, .kind = KIND_KEYBOARD},
	{.parent = KIND_DMABUF, .opcode = DMABUF_GET_DEFAULT_FEEDBACK, .kind = KIND_FEEDBACK},
	{.parent = KIND_DMABUF, .opcode = DMABUF_GET_SURFACE_FEEDBACK, .kind = KIND_FEEDBACK},
	{.parent = KIND_SHELL, .opcode = SHELL_GET_XDG_SURFACE, .kind = KIND_XDG_SURFACE},
	{.parent = KIND_XDG_SURFACE, .opcode = XDG_SURFACE_GET_TOPLEVEL, .kind = KIND_TOPLEVEL},
};

#define REQUEST(...) wayland_frame_send(self, WAYLAND_COMPOSITOR, __VA_ARGS__)
#define EVENT(...) wayland_frame_send(self, WAYLAND_CLIENT, __VA_ARGS__)

void wayland_frame_send(const struct wayland_frame *self, enum wayland_side to, uint32_t object,
			uint32_t opcode, const char *format, ...)
{
	struct wayland_batch batch = {0};
	int fd = -1;
	va_list arguments;

	wayland_put_request(&batch, object, opcode);
	va_start(arguments, format);
	for (; *format; format++)
		if (*format == 'u')
			wayland_put_word(&batch, va_arg(arguments, uint32_t));
		else if (*format == 's')
			wayland_put_text(&batch, va_arg(arguments, const char *));
		else
			fd = va_arg(arguments, int);
	va_end(arguments);
	socket_send(self->connection.ends[to].socket, batch.words, batch.count * sizeof(uint32_t),
		    &fd, fd >= 0);
}

static const struct global *find_global(const char *interface)
{
	for (size_t i = 0; i < COUNT_OF(globals); i++)
		if (text_equal(interface, globals[i].interface))
			return &globals[i];
	return NULL;
}

static enum kind kind_of(const struct wayland_frame *self, uint32_t object)
{
	return object < OWN_FIRST ? self->kinds[object] : KIND_PLAIN;
}

/*
 * Xwayland follows its screen before 23.2, and its window from then on. It answers with the serial,
 * for which we send IS_NEW.
 */
static void tell_size(const struct wayland_frame *self, bool is_new)
{
	if (self->output) {
		EVENT(self->output, OUTPUT_MODE, "uuuu", MODE_CURRENT, self->width, self->height,
		      REFRESH_MILLIHERTZ);
		EVENT(self->output, OUTPUT_DONE, "");
	}
	if (self->toplevel) {
		EVENT(self->toplevel, CONFIGURE, "uuu", self->width, self->height, 0);
		EVENT(self->xdg_surface, CONFIGURE, "u", is_new);
	}
}

static void set_names(struct frame *frame)
{
	const struct wayland_frame *self = (struct wayland_frame *)frame;

	if (!self->is_shown)
		return;
	REQUEST(OWN_TOPLEVEL, TOPLEVEL_SET_TITLE, "s", frame->title);
	REQUEST(OWN_TOPLEVEL, TOPLEVEL_SET_APP_ID, "s", frame->instance);
}

static void show(struct frame *frame, bool is_shown)
{
	struct wayland_frame *self = (struct wayland_frame *)frame;

	if (is_shown == self->is_shown || !self->toplevel)
		return;
	self->is_shown = is_shown;
	self->is_configured = frame->has_focus = false;
	if (is_shown) {
		REQUEST(self->shell, SHELL_GET_XDG_SURFACE, "uu", OWN_XDG_SURFACE, self->surface);
		REQUEST(OWN_XDG_SURFACE, XDG_SURFACE_GET_TOPLEVEL, "u", OWN_TOPLEVEL);
		set_names(frame);
		if (self->has_decorations) {
			REQUEST(OWN_DECORATION_MANAGER, MANAGER_GET, "uu", OWN_DECORATION,
				OWN_TOPLEVEL);
			REQUEST(OWN_DECORATION, DECORATION_SET_MODE, "u", DRAWN_BY_COMPOSITOR);
		}
	} else {
		if (self->has_decorations)
			REQUEST(OWN_DECORATION, DESTROY, "");
		REQUEST(OWN_TOPLEVEL, DESTROY, "");
		REQUEST(OWN_XDG_SURFACE, DESTROY, "");
		REQUEST(self->surface, SURFACE_ATTACH, "uuu", 0, 0, 0);
	}
	REQUEST(self->surface, SURFACE_COMMIT, "");
}

const struct frame_methods wayland_frame_methods = {
	.rename = set_names, .show = show, .offer = wayland_clipboard_offer};

/* The window may have a picture from now on. */
static void accept_configuration(struct wayland_frame *self, uint32_t serial)
{
	REQUEST(OWN_XDG_SURFACE, XDG_SURFACE_ACK_CONFIGURE, "u", serial);
	if (self->withheld) {
		REQUEST(self->surface, SURFACE_ATTACH, "uuu", self->withheld, 0, 0);
		REQUEST(self->surface, SURFACE_DAMAGE, "uuuu", 0, 0, INT32_MAX, INT32_MAX);
		REQUEST(self->surface, SURFACE_COMMIT, "");
	} else if (!self->is_configured && self->callback) {
		EVENT(self->callback, CALLBACK_DONE, "u", 0);
	}
	self->withheld = 0;
	self->is_configured = true;
	if (self->is_resized)
		tell_size(self, true);
	self->is_resized = false;
}

static void note_object(struct wayland_frame *self, uint32_t object, enum kind kind)
{
	if (object >= OWN_FIRST)
		return;
	self->kinds[object] = kind;
	if (kind == KIND_SEAT && !self->seat)
		self->seat = object;
	if (kind == KIND_SHELL)
		self->shell = object;
	if (kind == KIND_XDG_SURFACE)
		self->xdg_surface = object;
	if (kind == KIND_TOPLEVEL)
		self->toplevel = object;
	if (kind == KIND_OUTPUT) {
		self->output = object;
		EVENT(object, OUTPUT_GEOMETRY, "uuuuussu", 0, 0, 0, 0, 0, "", "", 0);
	}
	if (kind == KIND_OUTPUT || kind == KIND_TOPLEVEL)
		tell_size(self, false);
}

/* The kind of the object that it makes, if any. */
static enum kind follow_birth(struct wayland_frame *self, const struct wayland_message *request)
{
	const struct global *bound = kind_of(self, request->object) == KIND_REGISTRY
					     ? find_global(wayland_text(request, 1))
					     : NULL;
	enum kind kind = bound ? bound->kind : KIND_PLAIN;

	for (size_t i = 0; i < COUNT_OF(births); i++)
		if (births[i].parent == kind_of(self, request->object) &&
		    births[i].opcode == request->opcode)
			kind = births[i].kind;
	if (request->object == DISPLAY && request->opcode == DISPLAY_GET_REGISTRY)
		kind = KIND_REGISTRY;
	if (kind == KIND_XDG_SURFACE)
		self->surface = wayland_word(request, 1);
	if (kind != KIND_PLAIN)
		note_object(self, wayland_word(request, bound ? request->size / 4 - 1 : 0), kind);
	return kind;
}

static void change_buffers(struct wayland_frame *self, enum kind from, enum kind to)
{
	for (uint32_t object = 0; object < OWN_FIRST; object++) {
		if (self->kinds[object] != from)
			continue;
		self->kinds[object] = to;
		if (from == KIND_KEPT_BUFFER)
			EVENT(object, BUFFER_RELEASE, "");
	}
}

/*
 * Xwayland 22 goes on with the buffers that it had before its size changed. So we keep
 * such a one, and have it draw again. It frees them once they come back beneath a newer one.
 */
static bool hear_attach(struct wayland_frame *self, uint32_t buffer)
{
	if (kind_of(self, buffer) == KIND_OLD_BUFFER) {
		note_object(self, buffer, KIND_KEPT_BUFFER);
		self->kept_at = clock_milliseconds();
		tell_size(self, false);
		return false;
	}
	note_object(self, buffer, buffer ? KIND_BUFFER : KIND_PLAIN);
	if (self->is_configured)
		return true;
	if (self->withheld)
		EVENT(self->withheld, BUFFER_RELEASE, "");
	self->withheld = buffer;
	return false;
}

/* Returns whether it goes on to the compositor. */
static bool hear_request(struct wayland_frame *self, const struct wayland_message *request)
{
	const enum kind kind = kind_of(self, request->object);

	if (kind == KIND_XDG_SURFACE && request->opcode == XDG_SURFACE_ACK_CONFIGURE &&
	    wayland_word(request, 0))
		change_buffers(self, KIND_BUFFER, KIND_OLD_BUFFER);
	if (follow_birth(self, request) >= KIND_OUTPUT || kind >= KIND_OUTPUT ||
	    request->object >= OWN_FIRST)
		return false;
	if (request->object == self->withheld)
		self->withheld = 0;
	/* It would hear of no loss of the focus. */
	if (kind == KIND_KEYBOARD && request->opcode == DESTROY)
		self->frame.has_focus = false;
	if (request->object == self->surface && request->opcode == SURFACE_FRAME)
		self->callback = wayland_word(request, 0);
	return request->object != self->surface || request->opcode != SURFACE_ATTACH ||
	       hear_attach(self, wayland_word(request, 0));
}

static void bind_once(const struct wayland_frame *self, const struct wayland_message *global,
		      const char *interface, uint32_t object, bool *is_bound)
{
	if (*is_bound || !text_equal(wayland_text(global, 1), interface))
		return;
	REQUEST(global->object, REGISTRY_BIND, "usuu", wayland_word(global, 0), interface, 1,
		object);
	*is_bound = true;
}

/* Our screen has the name of the compositor's first, and outlasts that. */
static bool hear_registry(struct wayland_frame *self, const struct wayland_message *event)
{
	const struct global *global = find_global(wayland_text(event, 1));
	const uint32_t name = wayland_word(event, 0);

	if (event->opcode == REGISTRY_GLOBAL_REMOVE)
		return name != self->output_name;
	bind_once(self, event, "wl_data_device_manager", OWN_DATA_MANAGER, &self->has_data_manager);
	bind_once(self, event, "zxdg_decoration_manager_v1", OWN_DECORATION_MANAGER,
		  &self->has_decorations);
	if (!global || global->kind != KIND_OUTPUT)
		return global;
	if (!self->output_name) {
		self->output_name = name;
		EVENT(event->object, REGISTRY_GLOBAL, "usu", name, global->interface, 2);
	}
	return false;
}

static int hear_own(struct wayland_frame *self, const struct wayland_message *event,
		    struct error *err)
{
	if (event->object == OWN_TOPLEVEL && event->opcode == TOPLEVEL_CLOSE)
		return frame_close(&self->frame, err);
	if (event->object == OWN_TOPLEVEL && event->opcode == CONFIGURE) {
		const uint32_t width = wayland_word(event, 0) ?: self->width;
		const uint32_t height = wayland_word(event, 1) ?: self->height;

		self->is_resized |= width != self->width || height != self->height;
		self->width = width;
		self->height = height;
	}
	if (event->object == OWN_XDG_SURFACE && self->is_shown)
		accept_configuration(self, wayland_word(event, 0));
	wayland_clipboard_hear(self, event);
	return 0;
}

/* Returns whether it goes on to Xwayland, and sets *FD to what goes with it. */
static bool hear_event(struct wayland_frame *self, const struct wayland_message *event, int *fd)
{
	const enum kind kind = kind_of(self, event->object);
	const uint32_t opcode = event->opcode;

	if (event->object == DISPLAY && opcode == DISPLAY_DELETE_ID) {
		note_object(self, wayland_word(event, 0), KIND_PLAIN);
		return wayland_word(event, 0) < OWN_FIRST;
	}
	if (kind == KIND_BUFFER && clock_until(self->kept_at + KEEP_BUFFERS_MS) == 0)
		change_buffers(self, KIND_KEPT_BUFFER, KIND_OLD_BUFFER);
	if (event->object == self->callback)
		self->callback = 0;
	if ((kind == KIND_KEYBOARD && opcode == KEYBOARD_KEYMAP) ||
	    (kind == KIND_FEEDBACK && opcode == FEEDBACK_FORMAT_TABLE))
		*fd = wayland_take_fd(&self->connection, WAYLAND_COMPOSITOR);
	if (kind == KIND_KEYBOARD && (opcode == KEYBOARD_ENTER || opcode == KEYBOARD_LEAVE))
		self->frame.has_focus = opcode == KEYBOARD_ENTER;
	if ((kind == KIND_KEYBOARD && (opcode == KEYBOARD_ENTER || opcode == KEYBOARD_KEY)) ||
	    (kind == KIND_POINTER && opcode == POINTER_BUTTON))
		self->clipboard.serial = wayland_word(event, 0);
	return kind != KIND_REGISTRY || hear_registry(self, event);
}

/* No request has two descriptors, so with one each they come no later than they are needed. */
static int hear(struct wayland_frame *self, enum wayland_side side,
		const struct wayland_message *message, struct error *err)
{
	const enum wayland_side other =
		side == WAYLAND_CLIENT ? WAYLAND_COMPOSITOR : WAYLAND_CLIENT;
	AUTO_CLOSE int fd = -1;

	if (side == WAYLAND_CLIENT) {
		if (!hear_request(self, message))
			return 0;
		fd = wayland_take_fd(&self->connection, side);
	} else if (self->unwanted_events > 0) {
		self->unwanted_events--;
		return 0;
	} else if (message->object >= OWN_FIRST) {
		return hear_own(self, message, err);
	} else if (!hear_event(self, message, &fd)) {
		return 0;
	}
	socket_send(self->connection.ends[other].socket, message->arguments - WAYLAND_HEADER_SIZE,
		    WAYLAND_HEADER_SIZE + message->size, &fd, fd >= 0);
	return 0;
}

int wayland_frame_hear(struct wayland_frame *self, enum wayland_side side, struct error *err)
{
	struct wayland_stream *stream = &self->connection.session.from[side];

	if (!wayland_session_hear(&self->connection.session, side))
		return error_set(err, EPROTO, "Xwayland has asked for more than a window needs");
	for (size_t done = 0; done < stream->passed;) {
		const struct wayland_message message = wayland_message_at(stream->bytes + done);

		TRY(hear(self, side, &message, err));
		done += WAYLAND_HEADER_SIZE + message.size;
	}
	stream->size -= stream->passed;
	memmove(stream->bytes, stream->bytes + stream->passed, stream->size);
	stream->passed = 0;
	if (self->seat && self->has_data_manager && !self->has_data_device) {
		REQUEST(OWN_DATA_MANAGER, MANAGER_GET, "uu", OWN_DATA_DEVICE, self->seat);
		self->has_data_device = true;
	}
	return 0;
}

/*
 * A compositor takes a new object only at a number that has been in use, or at the next. So each
 * is used once, for a callback, which is answered and deleted. Xwayland waits for that, or the
 * filter would take one of those answers for an event of its registry.
 */
static void reserve_numbers(struct wayland_frame *self)
{
	uint32_t requests[OWN_END - 2][3];

	for (uint32_t i = 0; i < COUNT_OF(requests); i++)
		memcpy(requests[i],
		       (uint32_t[]){DISPLAY, sizeof(*requests) << 16 | DISPLAY_SYNC, i + 2},
		       sizeof(*requests));
	socket_send(self->connection.ends[WAYLAND_COMPOSITOR].socket, requests, sizeof(requests),
		    NULL, 0);
	self->unwanted_events = 2 * COUNT_OF(requests);
}

/* One thing a turn, and the compositor first, so that we know where the focus is. */
int wayland_frame_serve(void *frame, int starter, struct error *err)
{
	struct wayland_frame *self = frame;
	const struct wayland_end *ends = self->connection.ends;

	self->frame.methods = &wayland_frame_methods;
	self->width = FRAME_WIDTH;
	self->height = FRAME_HEIGHT;
	reserve_numbers(self);
	message_send(starter, LINK_READY, 0);
	for (;;) {
		struct pollfd polled[4 + COUNT_OF(self->clipboard.transfers)] = {
			{.fd = ends[WAYLAND_COMPOSITOR].socket, .events = POLLIN},
			{.fd = self->unwanted_events ? -1 : ends[WAYLAND_CLIENT].socket,
			 .events = POLLIN},
			{.fd = self->frame.bridge, .events = POLLIN}};

		wayland_clipboard_watch(&self->clipboard, polled + 3);
		poll(polled, COUNT_OF(polled), -1);
		wayland_clipboard_attend(self, polled + 3);

		const enum wayland_side side =
			polled[0].revents ? WAYLAND_COMPOSITOR : WAYLAND_CLIENT;

		if (polled[2].revents && !polled[0].revents)
			frame_hear_bridge(&self->frame);
		else if (!wayland_receive(&self->connection, side))
			return 0;
		TRY(wayland_frame_hear(self, side, err));
	}
}
