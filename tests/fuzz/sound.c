/* Both sides of a connection to the sound server. */
#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "fuzz/fuzz.h"
#include "proxy/sound/session.h"

/* The bits of the byte before each piece of the input. The piece's size follows it. */
enum {
	FROM_SERVER = 1 << 0,
	IS_PACKET = 1 << 1, /* Otherwise the piece brings its own frames. */
	ON_SECOND_CONNECTION = 1 << 2,
};

/* What reaches the server is whole frames, of commands that the filter would leave as they are. */
static void check_output(struct session *session)
{
	struct evbuffer *output = session->to[SERVER];
	struct frame_header header;

	while (evbuffer_remove(output, &header, sizeof(header)) == sizeof(header)) {
		const size_t size = ntohl(header.length);
		struct packet packet = {.bytes = evbuffer_pullup(output, (ssize_t)size),
					.size = size};
		struct request request;

		if (!packet.bytes)
			abort();
		if (header.channel == PACKET_CHANNEL &&
		    (!request_read(&packet, &request) || packet.kept != size ||
		     request.overheard != NO_INDEX || request.is_exclusive ||
		     request.version > NEWEST_VERSION ||
		     (request.number == PULSE_CREATE_RECORD_STREAM &&
		      !session->sound->plan->records)))
			abort();
		evbuffer_drain(output, size);
	}
}

void fuzz_sound(const struct input *input)
{
	static const char cookie[COOKIE_SIZE] = "secret";
	const struct sound_plan plan = {
		.records = input->size % 2, .cookie = cookie, .cookie_size = sizeof(cookie)};
	struct sound *sound = arena_alloc(input->arena, sizeof(*sound));
	struct session sessions[2];
	const uint8_t *next = (const uint8_t *)input->bytes;
	const uint8_t *end = next + input->size;

	sound->plan = &plan;
	for (size_t i = 0; i < COUNT_OF(sessions); i++)
		session_open(&sessions[i], sound);
	/* The second still has to authenticate. */
	sessions[0].has_version = true;
	while (end - next >= 2) {
		const uint8_t kind = *next++;
		const size_t stated = *next++;
		const size_t size = MIN(stated, (size_t)(end - next));
		struct session *session = &sessions[(kind & ON_SECOND_CONNECTION) != 0];
		const enum side side = kind & FROM_SERVER ? SERVER : CLIENT;

		if (kind & IS_PACKET)
			frame_add_packet(session->from[side], next, size);
		else
			evbuffer_add(session->from[side], next, size);
		next += size;

		const bool goes_on = session_hear(session, side);

		check_output(session);
		if (!goes_on) {
			session_close(session);
			session_open(session, sound);
		}
	}
	for (size_t i = 0; i < COUNT_OF(sessions); i++)
		session_close(&sessions[i]);
}
