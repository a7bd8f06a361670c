/* A connection to an X server, with one window. */
#pragma once

#include <xcb/xcb.h>
#include <xcb/xcbext.h>

#include "proxy/x11/clip.h"

enum x11_atom {
	ATOM_CLIP_TYPES, /* As many as there are clip_types. */
	ATOM_UTF8_STRING = ATOM_CLIP_TYPES,
	ATOM_CLIPBOARD = CLIP_TYPE_COUNT,
	ATOM_TARGETS,
	ATOM_TIMESTAMP,
	ATOM_INCR,
	ATOM_PROTOCOLS,
	ATOM_DELETE_WINDOW,
	ATOM_STATE,
	ATOM_HIDDEN,
	ATOM_WIDEST,
	ATOM_TALLEST,
	ATOM_UNDECORATED,
	ATOM_CLIENT_LIST,
	ATOM_NAME,
	ATOM_VISIBLE_NAME,
	ATOM_ICON,
	ATOM_TYPE,
	ATOM_TYPE_NORMAL,
	ATOM_STACKING,
	ATOM_ACTIVE_WINDOW,
	ATOM_CLOSE_WINDOW,
	ATOM_DESKTOP_GEOMETRY,
	ATOM_COUNT
};

enum {
	SENT_BY_CLIENT = 0x80 /* In the type of an event. */
};

struct x11_client {
	xcb_connection_t *connection;
	xcb_window_t root, window;
	xcb_atom_t atoms[ATOM_COUNT];
};

/* Takes over the SOCKET. PROOF may be NULL. Its window is not mapped. */
int x11_client_open(struct x11_client *client, int socket, xcb_auth_info_t *proof, int screen,
		    struct error *err);
/* Sends what is waiting, and returns the next event, if it has come. */
xcb_generic_event_t *x11_next_event(const struct x11_client *client);

#define AUTO_FREE __attribute__((cleanup(x11_free)))

void x11_free(void *pointer);

xcb_window_t x11_make_window(const struct x11_client *client);
void x11_listen(const struct x11_client *client, xcb_window_t window, uint32_t events);
/* At most SIZE bytes of a property. If it is not there, those are none. */
xcb_get_property_reply_t *x11_get(const struct x11_client *client, xcb_window_t window,
				  xcb_atom_t name, uint32_t size);
/* The first 32-bit value of a property, or 0. */
uint32_t x11_get_word(const struct x11_client *client, xcb_window_t window, xcb_atom_t name);
/* The values of one that is made of those. */
const uint32_t *x11_words(const xcb_get_property_reply_t *property, size_t *count);
/* The SIZE is in bytes. A TYPE that is not text has 32-bit values. */
void x11_set(const struct x11_client *client, xcb_window_t window, xcb_atom_t name, xcb_atom_t type,
	     const void *bytes, size_t size);
/* A request of an extension. It fills in the first of the WORDS, and drops any reply. */
void x11_ask(const struct x11_client *client, xcb_protocol_request_t request, uint32_t *words,
	     size_t count);
