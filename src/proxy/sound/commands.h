/* Which commands and properties a client in the sandbox may send. All others are refused. */
#pragma once

#include "proxy/sound/wire.h"

enum direction {
	PLAYING,
	RECORDING,
};

enum command_treatment {
	TREAT_REFUSE,
	TREAT_REFUSE_QUIETLY,
	TREAT_PASS,
	TREAT_AUTHENTICATE,
	TREAT_CREATE,
	TREAT_DELETE,
	TREAT_CHANNEL,	     /* It must name a stream of this connection. */
	TREAT_INDEX,	     /* It must name a stream of this sandbox. */
	TREAT_LIST,	     /* Its answer is cut down to the streams of this sandbox. */
	TREAT_ANSWER_EMPTY,  /* The filter answers with an empty list. */
	TREAT_ANSWER_ABSENT, /* The filter answers that there is no such thing. */
};

struct command {
	enum command_treatment treatment;
	/*
	 * What follows the tag, as for packet_skip(). These go into a struct request:
	 * S stream, D device, d device_name, O overheard, X and F (a count, then formats)
	 * is_exclusive, C cookie, N version. P, and K for a row of keys, lose the properties that
	 * are not allowed.
	 */
	const char *layout;
	enum direction direction;
};

struct request {
	uint32_t number, tag;
	const struct command *command;

	uint32_t stream;
	uint32_t device;
	const char *device_name;
	uint32_t overheard; /* The stream that it would record, or NO_INDEX. */
	bool is_exclusive;  /* It would take a device for itself. */
	uint8_t *cookie;
	uint32_t version; /* As the client sent it. */
};

/* Reads PACKET, and keeps what may go to the server. Returns false if it is malformed. */
bool request_read(struct packet *packet, struct request *request);

/* Reads a list of properties, or a row of keys, and keeps those that only describe something. */
void properties_sift(struct packet *packet);
void properties_sift_keys(struct packet *packet);
