#include "proxy/sound/session.h"

#include <arpa/inet.h>

/* A stream's buffer holds 4 MiB at most, a property 64 KiB, and libpulse takes 16 MiB. */
static size_t largest_frame(enum side side, const struct frame_header *header)
{
	if (side == SERVER)
		return 16 << 20;
	return header->channel == PACKET_CHANNEL ? 256 << 10 : 4 << 20;
}

void stream_forget(struct stream *stream)
{
	if (!stream)
		return;
	if (stream->request)
		evbuffer_free(stream->request);
	*stream = (struct stream){0};
}

bool session_open(struct session *session, struct sound *sound)
{
	bool is_whole = true;

	*session = (struct session){.sound = sound};
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		session->from[side] = evbuffer_new();
		session->to[side] = evbuffer_new();
		is_whole &= session->from[side] && session->to[side];
	}
	return is_whole;
}

void session_close(struct session *session)
{
	struct sound *sound = session->sound;

	for (size_t i = 0; i < COUNT_OF(sound->streams); i++)
		if (sound->streams[i].session == session)
			stream_forget(&sound->streams[i]);
	for (size_t i = 0; i < COUNT_OF(sound->questions); i++)
		if (sound->questions[i].session == session)
			sound->questions[i] = (struct question){0};
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		if (session->from[side])
			evbuffer_free(session->from[side]);
		if (session->to[side])
			evbuffer_free(session->to[side]);
	}
	*session = (struct session){0};
}

bool session_refuse(struct session *session, uint32_t tag, enum pulse_error error)
{
	return frame_add_numbers(session->to[CLIENT], (uint32_t[]){PULSE_ERROR, tag, error}, 3);
}

uint32_t sound_next_tag(struct sound *sound)
{
	/* The server's own messages have the highest. */
	return OWN_TAGS | sound->tags_used++ % (OWN_TAGS - 1);
}

struct stream *session_stream(const struct session *session, enum direction direction,
			      uint32_t channel)
{
	struct stream *streams = session->sound->streams;

	for (struct stream *stream = streams; stream < streams + SOUND_MOST_STREAMS; stream++)
		if (stream->session == session && stream->is_open &&
		    stream->direction == direction && stream->channel == channel)
			return stream;
	return NULL;
}

bool sound_has_stream(const struct sound *sound, enum direction direction, uint32_t index)
{
	for (size_t i = 0; i < COUNT_OF(sound->streams); i++)
		if (sound->streams[i].is_open && sound->streams[i].direction == direction &&
		    sound->streams[i].index == index)
			return true;
	return false;
}

static bool judge_frame(struct session *session, enum side side, struct frame_header header,
			uint8_t *bytes)
{
	struct packet packet = {.bytes = bytes, .size = ntohl(header.length)};

	if (header.channel == PACKET_CHANNEL)
		return !header.flags && (side == CLIENT ? session_judge_request(session, &packet)
							: session_judge_answer(session, &packet));

	const struct stream *stream = session_stream(session, side == CLIENT ? PLAYING : RECORDING,
						     ntohl(header.channel));

	return !stream || stream->is_withheld ||
	       frame_add(session->to[side == CLIENT ? SERVER : CLIENT], header, bytes);
}

bool session_hear(struct session *session, enum side side)
{
	struct evbuffer *input = session->from[side];
	struct frame_header header;

	while (evbuffer_copyout(input, &header, sizeof(header)) == sizeof(header)) {
		const size_t length = ntohl(header.length);
		const size_t size = sizeof(header) + length;

		/* The other flags refer to shared memory. */
		if (length == 0 || length > largest_frame(side, &header) ||
		    ntohl(header.flags) > LAST_SEEK_MODE)
			return false;
		if (evbuffer_get_length(input) < size)
			break;

		uint8_t *frame = evbuffer_pullup(input, (ssize_t)size);

		if (!frame || !judge_frame(session, side, header, frame + sizeof(header)))
			return false;
		evbuffer_drain(input, size);
	}
	return true;
}
