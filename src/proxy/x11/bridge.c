#include "proxy/x11/bridge.h"

#include <poll.h>

#include "base/clock.h"
#include "proxy/x11/link.h"

enum {
	MOST_STATES = 32,
	HIDE_AFTER_MS = 500, /* A splash screen often goes before the main window comes. */
	RANDR_GET_SCREEN_RESOURCES = 8,
	FROM_THE_USER = 2, /* The source of a request to the window manager. */
};

struct windows {
	xcb_window_t each[256];
	size_t count;
};

static const struct message_rule from_frame[] = {
	{.type = LINK_CLIP, .phases = PHASE_ONLY, .fd = FD_ALWAYS},
	{.type = LINK_CLOSE, .phases = PHASE_ONLY},
	{0},
};

/* When Xephyr's window is resized, its monitor keeps the old size until a client asks for it. */
static void refresh_monitor(const struct x11_client *client)
{
	static xcb_extension_t randr = {.name = "RANDR"};

	x11_ask(client,
		(xcb_protocol_request_t){.ext = &randr, .opcode = RANDR_GET_SCREEN_RESOURCES},
		(uint32_t[]){0, client->root}, 2);
}

static void ask_manager(const struct x11_client *client, xcb_window_t window, enum x11_atom what,
			uint32_t first, uint32_t second, uint32_t third)
{
	const xcb_client_message_event_t request = {.response_type = XCB_CLIENT_MESSAGE,
						    .format = 32,
						    .window = window,
						    .type = client->atoms[what],
						    .data.data32 = {first, second, third}};

	xcb_send_event(client->connection, false, client->root,
		       XCB_EVENT_MASK_SUBSTRUCTURE_REDIRECT, (const char *)&request);
}

/* The frame cuts it shorter, between two characters. */
static bool send_name(const struct bridge *bridge, int type, xcb_atom_t name)
{
	AUTO_FREE xcb_get_property_reply_t *text =
		x11_get(&bridge->client, bridge->main, name, 2 * LONGEST_NAME);

	return text->type != XCB_NONE &&
	       message_send_data(bridge->frame, type, 0, xcb_get_property_value(text),
				 (size_t)xcb_get_property_value_length(text)) == 0;
}

/* The window manager makes the second from a title in one of the older encodings. */
static void send_title(const struct bridge *bridge)
{
	if (!send_name(bridge, LINK_TITLE, bridge->client.atoms[ATOM_NAME]))
		send_name(bridge, LINK_TITLE, bridge->client.atoms[ATOM_VISIBLE_NAME]);
}

static void send_icon(const struct bridge *bridge)
{
	AUTO_FREE xcb_get_property_reply_t *icon = x11_get(
		&bridge->client, bridge->main, bridge->client.atoms[ATOM_ICON], LARGEST_ICON);

	clip_send(bridge->frame, LINK_ICON,
		  &(struct clip){.kind = CLIP_ICON,
				 .bytes = xcb_get_property_value(icon),
				 .size = (size_t)xcb_get_property_value_length(icon)});
}

static bool is_dialog_or_palette(const struct x11_client *client, xcb_window_t window)
{
	const xcb_atom_t type = x11_get_word(client, window, client->atoms[ATOM_TYPE]);

	return type ? type != client->atoms[ATOM_TYPE_NORMAL]
		    : x11_get_word(client, window, XCB_ATOM_WM_TRANSIENT_FOR) != XCB_NONE;
}

/* Adds those that are ORDINARY, from the lowest. Returns the uppermost of all, or 0. */
static xcb_window_t list_windows(const struct x11_client *client, struct windows *ordinary)
{
	AUTO_FREE xcb_get_property_reply_t *stack =
		x11_get(client, client->root, client->atoms[ATOM_STACKING], sizeof(ordinary->each));
	size_t count = 0;
	const xcb_window_t *windows = x11_words(stack, &count);

	for (size_t i = 0; i < count; i++)
		if (!is_dialog_or_palette(client, windows[i]))
			ordinary->each[ordinary->count++] = windows[i];
	return count ? windows[count - 1] : XCB_NONE;
}

/* The frame has a title bar, so ordinary windows need their own only if there are several. */
static void follow_list(struct bridge *bridge)
{
	const struct x11_client *client = &bridge->client;
	struct windows ordinary = {0};

	list_windows(client, &ordinary);
	bridge->is_alone = ordinary.count == 1;
	for (size_t i = 0; i < ordinary.count; i++)
		ask_manager(client, ordinary.each[i], ATOM_STATE, bridge->is_alone,
			    client->atoms[ATOM_UNDECORATED], 0);
}

/*
 * There is no task bar from which to bring back a window that has minimised itself. And one without
 * a title bar is to fill the frame, though GIMP and others restore their last size.
 */
static void follow_state(struct bridge *bridge)
{
	const struct x11_client *client = &bridge->client;
	const xcb_atom_t *atoms = client->atoms;
	AUTO_FREE xcb_get_property_reply_t *property =
		x11_get(client, bridge->main, atoms[ATOM_STATE], MOST_STATES * sizeof(xcb_atom_t));
	size_t count = 0;
	const xcb_atom_t *states = x11_words(property, &count);
	bool is_small = bridge->is_alone;

	for (size_t i = 0; i < count; i++) {
		is_small &= states[i] != atoms[ATOM_WIDEST];
		if (states[i] == atoms[ATOM_HIDDEN])
			ask_manager(client, bridge->main, ATOM_ACTIVE_WINDOW, FROM_THE_USER, 0, 0);
	}
	/* Only once, since a window of a fixed size stays as it is. */
	if (is_small && !bridge->was_small)
		ask_manager(client, bridge->main, ATOM_STATE, true, atoms[ATOM_WIDEST],
			    atoms[ATOM_TALLEST]);
	bridge->was_small = is_small;
}

static void follow_stack(struct bridge *bridge)
{
	const xcb_window_t before = bridge->main;
	struct windows ordinary = {0};
	const xcb_window_t uppermost = list_windows(&bridge->client, &ordinary);

	bridge->main = ordinary.count ? ordinary.each[ordinary.count - 1] : uppermost;
	if (!bridge->main || bridge->main == before)
		return;
	x11_listen(&bridge->client, bridge->main, XCB_EVENT_MASK_PROPERTY_CHANGE);
	send_name(bridge, LINK_CLASS, XCB_ATOM_WM_CLASS);
	send_title(bridge);
	send_icon(bridge);
	bridge->was_small = false;
	follow_state(bridge);
}

static void follow_property(struct bridge *bridge, const xcb_property_notify_event_t *change)
{
	const xcb_atom_t *atoms = bridge->client.atoms;

	if (change->atom == atoms[ATOM_STACKING])
		follow_stack(bridge);
	else if (change->atom == atoms[ATOM_CLIENT_LIST])
		follow_list(bridge);
	else if (change->atom == atoms[ATOM_DESKTOP_GEOMETRY])
		refresh_monitor(&bridge->client);
	else if (change->window != bridge->main)
		return;
	else if (change->atom == atoms[ATOM_NAME] || change->atom == atoms[ATOM_VISIBLE_NAME])
		send_title(bridge);
	else if (change->atom == atoms[ATOM_ICON])
		send_icon(bridge);
	else if (change->atom == atoms[ATOM_STATE])
		follow_state(bridge);
}

static void hear_server(struct bridge *bridge, const xcb_generic_event_t *event)
{
	const xcb_map_notify_event_t *map = (const void *)event;

	if (selection_hear(&bridge->selection, event))
		clip_send(bridge->frame, LINK_CLIP, &bridge->selection.fetched);
	if (bridge->selection.is_news)
		selection_fetch(&bridge->selection);
	if (event->response_type == XCB_PROPERTY_NOTIFY)
		follow_property(bridge, (const void *)event);
	if (event->response_type == XCB_MAP_NOTIFY && map->override_redirect && !bridge->unmanaged)
		bridge->unmanaged = map->window;
	if (event->response_type == XCB_UNMAP_NOTIFY && map->window == bridge->unmanaged)
		bridge->unmanaged = XCB_NONE;
}

/* The window manager sends WM_DELETE_WINDOW, or disconnects a program that does not know that. */
static int hear_frame(struct bridge *bridge, struct error *err)
{
	AUTO_MESSAGE struct message message;

	TRY(message_receive(bridge->frame, from_frame, PHASE_ONLY, &message, err));
	if (message.type == LINK_CLIP) {
		clip_receive(&bridge->held, &message);
		selection_own(&bridge->selection);
	} else if (bridge->main) {
		ask_manager(&bridge->client, bridge->main, ATOM_CLOSE_WINDOW, XCB_CURRENT_TIME,
			    FROM_THE_USER, 0);
	} else if (bridge->unmanaged) {
		xcb_kill_client(bridge->client.connection, bridge->unmanaged);
	}
	return 0;
}

/* Returns how long until it must be called again, for poll(). */
static int show_or_hide(struct bridge *bridge)
{
	const bool has_window = bridge->main || bridge->unmanaged;

	if (has_window || !bridge->is_shown)
		bridge->hide_at = 0;
	else if (!bridge->hide_at)
		bridge->hide_at = clock_milliseconds() + HIDE_AFTER_MS;
	if (bridge->hide_at && clock_until(bridge->hide_at) > 0)
		return clock_until(bridge->hide_at);
	if (has_window != bridge->is_shown)
		message_send(bridge->frame, LINK_SHOW, has_window);
	bridge->is_shown = has_window;
	return -1;
}

int bridge_enter(void *self, int starter, struct error *err)
{
	struct bridge *bridge = self;
	struct x11_client *client = &bridge->client;

	TRY(x11_client_open(client, bridge->server, NULL, 0, err));
	x11_listen(client, client->root,
		   XCB_EVENT_MASK_PROPERTY_CHANGE | XCB_EVENT_MASK_SUBSTRUCTURE_NOTIFY);
	refresh_monitor(client);
	selection_open(&bridge->selection, client, &bridge->held);
	/* Its answer shows that the server has done all of that. */
	follow_stack(bridge);
	return 0;
}

/* The end of the server or of the frame is for their starter to report. */
int bridge_serve(void *self, int starter, struct error *err)
{
	struct bridge *bridge = self;
	struct pollfd polled[] = {{.fd = bridge->frame, .events = POLLIN},
				  {.fd = bridge->server, .events = POLLIN}};

	message_send(starter, LINK_READY, 0);
	for (;;) {
		AUTO_FREE xcb_generic_event_t *event = x11_next_event(&bridge->client);

		if (event)
			hear_server(bridge, event);
		else if (xcb_connection_has_error(bridge->client.connection) ||
			 (poll(polled, COUNT_OF(polled), show_or_hide(bridge)) > 0 &&
			  polled[0].revents && hear_frame(bridge, err) < 0))
			return 0;
	}
}
