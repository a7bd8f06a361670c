#include "proxy/x11/selection.h"

#include <string.h>
#include <sys/param.h>

#include "base/arena.h"

enum {
	PIECE_SIZE = 200000, /* One request holds it without BIG-REQUESTS. */
	FIXES_QUERY_VERSION = 0,
	FIXES_SELECT_SELECTION_INPUT = 2,
	FIXES_SET_OWNER_MASK = 1,
};

struct fixes_selection_event {
	uint32_t header;
	xcb_window_t window, owner;
	xcb_atom_t selection;
	xcb_timestamp_t time, selection_time;
};

void selection_open(struct selection *selection, const struct x11_client *client,
		    const struct clip *held)
{
	static xcb_extension_t fixes = {.name = "XFIXES"};
	const xcb_query_extension_reply_t *offered =
		xcb_get_extension_data(client->connection, &fixes);

	*selection = (struct selection){.client = client, .held = held};
	if (!offered || !offered->present)
		return;
	selection->change_event = offered->first_event;
	x11_ask(client, (xcb_protocol_request_t){.ext = &fixes, .opcode = FIXES_QUERY_VERSION},
		(uint32_t[]){0, 1, 0}, 3);
	x11_ask(client,
		(xcb_protocol_request_t){
			.ext = &fixes, .opcode = FIXES_SELECT_SELECTION_INPUT, .isvoid = true},
		(uint32_t[]){0, client->window, client->atoms[ATOM_CLIPBOARD],
			     FIXES_SET_OWNER_MASK},
		4);
}

static void end_fetch(struct selection *selection)
{
	if (selection->reader)
		xcb_destroy_window(selection->client->connection, selection->reader);
	selection->reader = XCB_NONE;
	selection->comes_in_pieces = false;
}

void selection_own(struct selection *selection)
{
	const struct x11_client *client = selection->client;

	end_fetch(selection);
	selection->is_news = false;
	memset(selection->transfers, 0, sizeof(selection->transfers));
	xcb_set_selection_owner(client->connection, client->window, client->atoms[ATOM_CLIPBOARD],
				XCB_CURRENT_TIME);
}

static void convert(const struct selection *selection, enum x11_atom target)
{
	const struct x11_client *client = selection->client;

	xcb_convert_selection(client->connection, selection->reader, client->atoms[ATOM_CLIPBOARD],
			      client->atoms[target], client->atoms[ATOM_CLIPBOARD],
			      XCB_CURRENT_TIME);
}

void selection_fetch(struct selection *selection)
{
	end_fetch(selection);
	selection->is_news = false;
	selection->reader = x11_make_window(selection->client);
	x11_listen(selection->client, selection->reader, XCB_EVENT_MASK_PROPERTY_CHANGE);
	clip_begin(&selection->fetched, CLIP_NOTHING);
	convert(selection, ATOM_TARGETS);
}

static bool choose_type(struct selection *selection, const xcb_get_property_reply_t *targets)
{
	size_t count = 0;
	const xcb_atom_t *offered = x11_words(targets, &count);

	for (unsigned int type = 0; type < CLIP_TYPE_COUNT; type++)
		for (size_t i = 0; i < count; i++)
			if (offered[i] == selection->client->atoms[ATOM_CLIP_TYPES + type]) {
				clip_begin(&selection->fetched, clip_types[type].kind);
				convert(selection, ATOM_CLIP_TYPES + type);
				return true;
			}
	return false;
}

/* Returns whether more is to come. Deleting the property asks for the next piece. */
static bool take_answer(struct selection *selection, bool lists_targets)
{
	const struct x11_client *client = selection->client;
	const xcb_atom_t name = client->atoms[ATOM_CLIPBOARD];
	AUTO_FREE xcb_get_property_reply_t *answer =
		x11_get(client, selection->reader, name, LARGEST_CLIP);

	xcb_delete_property(client->connection, selection->reader, name);
	if (lists_targets)
		return choose_type(selection, answer);
	if (answer->type == client->atoms[ATOM_INCR])
		return selection->comes_in_pieces = true;
	if (answer->type == XCB_NONE || answer->bytes_after)
		clip_begin(&selection->fetched, CLIP_NOTHING);
	clip_add(&selection->fetched, xcb_get_property_value(answer),
		 (size_t)xcb_get_property_value_length(answer));
	return selection->comes_in_pieces && answer->value_len > 0;
}

static void give_piece(const struct selection *selection, struct transfer *transfer)
{
	const struct clip *held = selection->held;
	const size_t size = MIN(PIECE_SIZE, held->size - MIN(held->size, transfer->done));

	x11_set(selection->client, transfer->window, transfer->property, transfer->type,
		size ? held->bytes + transfer->done : "", size);
	transfer->done += size;
	if (size == 0)
		transfer->window = XCB_NONE;
}

static void begin_transfer(struct selection *selection, struct transfer transfer)
{
	const struct x11_client *client = selection->client;

	for (size_t i = 0; i < COUNT_OF(selection->transfers); i++)
		if (selection->transfers[i].window == transfer.window &&
		    selection->transfers[i].property == transfer.property)
			selection->transfers[i].window = XCB_NONE;
	if (selection->held->size <= PIECE_SIZE) {
		give_piece(selection, &transfer);
		return;
	}
	selection->transfers[selection->transfer_count++ % COUNT_OF(selection->transfers)] =
		transfer;
	x11_listen(client, transfer.window, XCB_EVENT_MASK_PROPERTY_CHANGE);
	x11_set(client, transfer.window, transfer.property, client->atoms[ATOM_INCR],
		&(uint32_t){(uint32_t)selection->held->size}, sizeof(uint32_t));
}

/* False if we have nothing of that type. */
static bool give(struct selection *selection, struct transfer wanted)
{
	const struct x11_client *client = selection->client;
	xcb_atom_t targets[2 + CLIP_TYPE_COUNT] = {client->atoms[ATOM_TARGETS],
						   client->atoms[ATOM_TIMESTAMP]};
	size_t count = 2;
	bool is_held = false;

	for (size_t i = 0; i < CLIP_TYPE_COUNT; i++)
		if (clip_types[i].kind == selection->held->kind) {
			targets[count] = client->atoms[ATOM_CLIP_TYPES + i];
			is_held |= targets[count++] == wanted.type;
		}
	if (is_held)
		begin_transfer(selection, wanted);
	else if (wanted.type == client->atoms[ATOM_TARGETS])
		x11_set(client, wanted.window, wanted.property, XCB_ATOM_ATOM, targets,
			count * sizeof(*targets));
	else if (wanted.type == client->atoms[ATOM_TIMESTAMP])
		x11_set(client, wanted.window, wanted.property, XCB_ATOM_INTEGER,
			&selection->changed_at, sizeof(selection->changed_at));
	else
		return false;
	return true;
}

static void answer(struct selection *selection, const xcb_selection_request_event_t *request)
{
	const struct transfer wanted = {.window = request->requestor,
					.property = request->property ? request->property
								      : request->target,
					.type = request->target};
	const xcb_selection_notify_event_t notice = {
		.response_type = XCB_SELECTION_NOTIFY,
		.time = request->time,
		.requestor = request->requestor,
		.selection = request->selection,
		.target = request->target,
		.property = give(selection, wanted) ? wanted.property : XCB_NONE};
	char padded[32] = {0};

	xcb_send_event(selection->client->connection, false, request->requestor, 0,
		       memcpy(padded, &notice, sizeof(notice)));
}

/* Returns whether a fetch has ended. */
static bool follow_property(struct selection *selection, const xcb_property_notify_event_t *change)
{
	if (change->state == XCB_PROPERTY_NEW_VALUE)
		return change->window == selection->reader && selection->comes_in_pieces &&
		       !take_answer(selection, false);
	for (size_t i = 0; i < COUNT_OF(selection->transfers); i++)
		if (selection->transfers[i].window == change->window &&
		    selection->transfers[i].property == change->atom)
			give_piece(selection, &selection->transfers[i]);
	return false;
}

bool selection_hear(struct selection *selection, const xcb_generic_event_t *event)
{
	const struct fixes_selection_event *change = (const void *)event;
	const xcb_selection_notify_event_t *notice = (const void *)event;
	bool has_ended = false;

	if (selection->change_event && event->response_type == selection->change_event) {
		selection->changed_at = change->selection_time;
		selection->is_news = change->owner != selection->client->window;
	} else if (event->response_type == XCB_SELECTION_REQUEST) {
		answer(selection, (const void *)event);
	} else if (event->response_type == XCB_PROPERTY_NOTIFY) {
		has_ended = follow_property(selection, (const void *)event);
	} else if ((event->response_type & ~SENT_BY_CLIENT) == XCB_SELECTION_NOTIFY &&
		   notice->requestor == selection->reader) {
		has_ended = !take_answer(selection,
					 notice->target == selection->client->atoms[ATOM_TARGETS]);
	}
	if (has_ended)
		end_fetch(selection);
	return has_ended;
}
