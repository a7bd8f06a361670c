#include "proxy/x11/x11_frame.h"

#include <poll.h>
#include <string.h>

#include "proxy/x11/link.h"

enum {
	FIRST_KEYCODE = 8
};

static const struct x11_client *client_of(const struct frame *frame)
{
	return &((const struct x11_frame *)frame)->client;
}

static void set_names(struct frame *frame)
{
	const struct x11_client *client = client_of(frame);
	const xcb_atom_t text = client->atoms[ATOM_UTF8_STRING];
	char both[sizeof(frame->instance) + sizeof(frame->class)];
	const char *end = stpcpy(stpcpy(both, frame->instance) + 1, frame->class) + 1;

	x11_set(client, client->window, client->atoms[ATOM_NAME], text, frame->title,
		strlen(frame->title));
	x11_set(client, client->window, XCB_ATOM_WM_NAME, text, frame->title, strlen(frame->title));
	x11_set(client, client->window, XCB_ATOM_WM_CLASS, XCB_ATOM_STRING, both,
		(size_t)(end - both));
}

static void set_icon(struct frame *frame, const void *words, size_t size)
{
	const struct x11_client *client = client_of(frame);

	x11_set(client, client->window, client->atoms[ATOM_ICON], XCB_ATOM_CARDINAL, words, size);
}

static void show(struct frame *frame, bool is_shown)
{
	const struct x11_client *client = client_of(frame);

	(is_shown ? xcb_map_window : xcb_unmap_window)(client->connection, client->window);
}

static void offer(struct frame *frame)
{
	selection_own(&((struct x11_frame *)frame)->selection);
}

/* Xephyr's window gets them itself only while the pointer is in it. */
static void pass_key(const struct x11_frame *self, xcb_key_press_event_t key)
{
	key.event = self->child;
	if (self->child)
		xcb_send_event(self->client.connection, false, self->child, 0, (const char *)&key);
}

static void follow_size(const struct x11_frame *self, const xcb_configure_notify_event_t *change)
{
	if (change->window == self->client.window && self->child)
		xcb_configure_window(self->client.connection, self->child,
				     XCB_CONFIG_WINDOW_WIDTH | XCB_CONFIG_WINDOW_HEIGHT,
				     (uint32_t[]){change->width, change->height});
}

/*
 * A key that is down when the focus leaves, as for a portal's dialog, would repeat inside for ever.
 * We do not see them all go down, and the server passes over the release of one that is up.
 */
static void release_keys(const struct x11_frame *self)
{
	for (unsigned int code = FIRST_KEYCODE; code <= UINT8_MAX; code++)
		pass_key(self, (xcb_key_release_event_t){.response_type = XCB_KEY_RELEASE,
							 .detail = (xcb_keycode_t)code});
}

/* The other details say that the pointer is in it, or that the focus has moved within it. */
static void follow_focus(struct x11_frame *self, const xcb_focus_in_event_t *change)
{
	if (change->detail == XCB_NOTIFY_DETAIL_POINTER ||
	    change->detail == XCB_NOTIFY_DETAIL_INFERIOR)
		return;
	self->frame.has_focus = change->response_type == XCB_FOCUS_IN;
	if (!self->frame.has_focus)
		release_keys(self);
}

static void follow_clipboard(struct x11_frame *self, const xcb_generic_event_t *event)
{
	struct selection *selection = &self->selection;
	const bool has_ended = selection_hear(selection, event);

	if (!self->frame.has_focus)
		selection->is_news |= has_ended;
	else if (selection->is_news)
		selection_fetch(selection);
	else if (has_ended)
		frame_paste(&self->frame, &selection->fetched);
}

static int hear_desktop(struct x11_frame *self, const xcb_generic_event_t *event, struct error *err)
{
	const xcb_client_message_event_t *message = (const void *)event;
	const xcb_atom_t *atoms = self->client.atoms;

	switch (event->response_type) {
	case XCB_CREATE_NOTIFY:
		self->child = ((const xcb_create_notify_event_t *)event)->window;
		break;
	case XCB_DESTROY_NOTIFY:
		show(&self->frame, false);
		break;
	case XCB_CONFIGURE_NOTIFY:
		follow_size(self, (const void *)event);
		break;
	case XCB_KEY_PRESS:
	case XCB_KEY_RELEASE:
		pass_key(self, *(const xcb_key_press_event_t *)event);
		break;
	case XCB_FOCUS_IN:
	case XCB_FOCUS_OUT:
		follow_focus(self, (const void *)event);
		break;
	case XCB_CLIENT_MESSAGE | SENT_BY_CLIENT:
		if (message->type == atoms[ATOM_PROTOCOLS] &&
		    message->data.data32[0] == atoms[ATOM_DELETE_WINDOW])
			TRY(frame_close(&self->frame, err));
		break;
	default:
		break;
	}
	follow_clipboard(self, event);
	return 0;
}

int x11_frame_enter(void *frame, int starter, struct error *err)
{
	static const struct frame_methods methods = {
		.rename = set_names, .set_icon = set_icon, .show = show, .offer = offer};
	static const uint32_t takes_input[9] = {1, 1};
	struct x11_frame *self = frame;
	struct x11_client *client = &self->client;

	self->frame.methods = &methods;
	TRY(x11_client_open(client, self->desktop, self->proof.data ? &self->proof : NULL,
			    self->screen, err));
	x11_listen(client, client->window,
		   XCB_EVENT_MASK_STRUCTURE_NOTIFY | XCB_EVENT_MASK_SUBSTRUCTURE_NOTIFY |
			   XCB_EVENT_MASK_FOCUS_CHANGE | XCB_EVENT_MASK_KEY_PRESS |
			   XCB_EVENT_MASK_KEY_RELEASE);
	x11_set(client, client->window, client->atoms[ATOM_PROTOCOLS], XCB_ATOM_ATOM,
		&client->atoms[ATOM_DELETE_WINDOW], sizeof(xcb_atom_t));
	x11_set(client, client->window, XCB_ATOM_WM_HINTS, XCB_ATOM_WM_HINTS, takes_input,
		sizeof(takes_input));
	/* This waits for an answer, so Xephyr will find the window. */
	selection_open(&self->selection, client, &self->frame.held);
	self->selection.is_news = true;
	return 0;
}

/* The desktop is heard first, so that we know where the focus is. */
int x11_frame_serve(void *frame, int starter, struct error *err)
{
	struct x11_frame *self = frame;

	message_send(starter, LINK_READY, (int)self->client.window);
	while (!xcb_connection_has_error(self->client.connection)) {
		AUTO_FREE xcb_generic_event_t *event = x11_next_event(&self->client);
		struct pollfd polled[] = {{.fd = self->desktop, .events = POLLIN},
					  {.fd = self->frame.bridge, .events = POLLIN}};

		if (event)
			TRY(hear_desktop(self, event, err));
		else if (poll(polled, COUNT_OF(polled), -1) > 0 && !polled[0].revents)
			frame_hear_bridge(&self->frame);
	}
	return 0;
}
