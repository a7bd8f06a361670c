#include "proxy/x11/client.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>

#include "proxy/x11/link.h"

static const char *const atom_names[ATOM_COUNT] = {
	[ATOM_CLIPBOARD] = "CLIPBOARD",
	[ATOM_TARGETS] = "TARGETS",
	[ATOM_TIMESTAMP] = "TIMESTAMP",
	[ATOM_INCR] = "INCR",
	[ATOM_PROTOCOLS] = "WM_PROTOCOLS",
	[ATOM_DELETE_WINDOW] = "WM_DELETE_WINDOW",
	[ATOM_STATE] = "_NET_WM_STATE",
	[ATOM_HIDDEN] = "_NET_WM_STATE_HIDDEN",
	[ATOM_WIDEST] = "_NET_WM_STATE_MAXIMIZED_HORZ",
	[ATOM_TALLEST] = "_NET_WM_STATE_MAXIMIZED_VERT",
	[ATOM_UNDECORATED] = "_OB_WM_STATE_UNDECORATED",
	[ATOM_CLIENT_LIST] = "_NET_CLIENT_LIST",
	[ATOM_NAME] = "_NET_WM_NAME",
	[ATOM_VISIBLE_NAME] = "_NET_WM_VISIBLE_NAME",
	[ATOM_ICON] = "_NET_WM_ICON",
	[ATOM_TYPE] = "_NET_WM_WINDOW_TYPE",
	[ATOM_TYPE_NORMAL] = "_NET_WM_WINDOW_TYPE_NORMAL",
	[ATOM_STACKING] = "_NET_CLIENT_LIST_STACKING",
	[ATOM_ACTIVE_WINDOW] = "_NET_ACTIVE_WINDOW",
	[ATOM_CLOSE_WINDOW] = "_NET_CLOSE_WINDOW",
	[ATOM_DESKTOP_GEOMETRY] = "_NET_DESKTOP_GEOMETRY",
};

void x11_free(void *pointer)
{
	free(*(void **)pointer);
}

static void name_atoms(struct x11_client *client)
{
	xcb_intern_atom_cookie_t asked[ATOM_COUNT];

	for (size_t i = 0; i < ATOM_COUNT; i++) {
		const char *name = i < CLIP_TYPE_COUNT ? clip_types[i].name : atom_names[i];

		asked[i] = xcb_intern_atom(client->connection, false, (uint16_t)strlen(name), name);
	}
	for (size_t i = 0; i < ATOM_COUNT; i++) {
		xcb_intern_atom_reply_t *reply =
			xcb_intern_atom_reply(client->connection, asked[i], NULL);

		client->atoms[i] = reply ? reply->atom : XCB_NONE;
		free(reply);
	}
}

int x11_client_open(struct x11_client *client, int socket, xcb_auth_info_t *proof, int screen,
		    struct error *err)
{
	client->connection = xcb_connect_to_fd(socket, proof);
	if (xcb_connection_has_error(client->connection)) {
		error_set(err, EACCES, "the X server does not let you in");
		return error_remedy(err, "set XAUTHORITY to the file with its cookie");
	}

	xcb_screen_iterator_t each = xcb_setup_roots_iterator(xcb_get_setup(client->connection));

	for (; screen > 0 && each.rem > 1; screen--)
		xcb_screen_next(&each);
	client->root = each.data->root;
	client->window = x11_make_window(client);
	name_atoms(client);
	return 0;
}

xcb_generic_event_t *x11_next_event(const struct x11_client *client)
{
	xcb_flush(client->connection);
	return xcb_poll_for_event(client->connection);
}

xcb_window_t x11_make_window(const struct x11_client *client)
{
	const xcb_window_t window = xcb_generate_id(client->connection);

	xcb_create_window(client->connection, XCB_COPY_FROM_PARENT, window, client->root, 0, 0,
			  FRAME_WIDTH, FRAME_HEIGHT, 0, XCB_WINDOW_CLASS_INPUT_OUTPUT,
			  XCB_COPY_FROM_PARENT, 0, NULL);
	return window;
}

void x11_listen(const struct x11_client *client, xcb_window_t window, uint32_t events)
{
	xcb_change_window_attributes(client->connection, window, XCB_CW_EVENT_MASK, &events);
}

xcb_get_property_reply_t *x11_get(const struct x11_client *client, xcb_window_t window,
				  xcb_atom_t name, uint32_t size)
{
	xcb_get_property_reply_t *reply =
		xcb_get_property_reply(client->connection,
				       xcb_get_property(client->connection, false, window, name,
							XCB_ATOM_ANY, 0, size / 4),
				       NULL);

	/* libxcb does not compare the length of the value with that of the reply. */
	if (reply &&
	    (uint64_t)reply->value_len * (reply->format / 8) <= (uint64_t)reply->length * 4 &&
	    reply->length <= size / 4)
		return reply;
	free(reply);
	reply = calloc(1, sizeof(*reply));
	if (!reply)
		abort();
	return reply;
}

const uint32_t *x11_words(const xcb_get_property_reply_t *property, size_t *count)
{
	*count = property->format == 32 ? property->value_len : 0;
	return xcb_get_property_value(property);
}

uint32_t x11_get_word(const struct x11_client *client, xcb_window_t window, xcb_atom_t name)
{
	xcb_get_property_reply_t *property = x11_get(client, window, name, sizeof(uint32_t));
	size_t count = 0;
	const uint32_t *words = x11_words(property, &count);
	const uint32_t first = count ? *words : 0;

	free(property);
	return first;
}

void x11_set(const struct x11_client *client, xcb_window_t window, xcb_atom_t name, xcb_atom_t type,
	     const void *bytes, size_t size)
{
	uint8_t unit = type == XCB_ATOM_STRING ? 1 : sizeof(uint32_t);

	for (size_t i = 0; i < CLIP_TYPE_COUNT; i++)
		if (type == client->atoms[ATOM_CLIP_TYPES + i])
			unit = 1;
	xcb_change_property(client->connection, XCB_PROP_MODE_REPLACE, window, name, type, unit * 8,
			    (uint32_t)(size / unit), bytes);
}

void x11_ask(const struct x11_client *client, xcb_protocol_request_t request, uint32_t *words,
	     size_t count)
{
	/* libxcb uses the two places before the one that it is given. */
	struct iovec parts[3] = {[2] = {.iov_base = words, .iov_len = count * sizeof(*words)}};

	request.count = 1;
	xcb_discard_reply(client->connection,
			  xcb_send_request(client->connection, 0, parts + 2, &request));
}
