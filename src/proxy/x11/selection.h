/* Reading and owning an X server's clipboard, by the ICCCM. Nothing here waits for another client.
 */
#pragma once

#include "proxy/x11/client.h"

struct selection {
	const struct x11_client *client;
	const struct clip *held; /* What we give out while we own the clipboard. */
	uint8_t change_event;
	xcb_timestamp_t changed_at;
	bool is_news; /* Another client has taken it since the last selection_fetch(). */

	xcb_window_t reader; /* Each fetch has its own, which no late answer to another reaches. */
	bool comes_in_pieces;
	struct clip fetched;

	struct transfer {
		xcb_window_t window; /* 0 if there is none. */
		xcb_atom_t property, type;
		size_t done;
	} transfers[8]; /* Of what is too large for one piece. A new one replaces the oldest. */
	size_t transfer_count;
};

void selection_open(struct selection *selection, const struct x11_client *client,
		    const struct clip *held);
/* Call this when what is held has changed, to offer it. */
void selection_own(struct selection *selection);
void selection_fetch(struct selection *selection);
/* Returns whether a fetch has ended, with or without something to show. */
bool selection_hear(struct selection *selection, const xcb_generic_event_t *event);
