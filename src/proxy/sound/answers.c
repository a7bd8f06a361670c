/* What the filter learns from the server, and what it keeps from the client. */
#include <string.h>

#include "proxy/sound/session.h"

static bool pass_whole(struct session *session, const struct packet *packet)
{
	return frame_add_packet(session->to[CLIENT], packet->bytes, packet->size);
}

/*
 * Both servers name a sink's monitor SINK.monitor, and PulseAudio adds a number if that is taken.
 * pipewire-pulse gives no name for what is no device.
 */
static bool is_microphone(const char *source)
{
	const char *suffix = source ? strrchr(source, '.') : NULL;

	return source && !(suffix && strcmp(suffix, ".monitor") == 0) &&
	       !strstr(source, ".monitor.");
}

/* Only the server knows which source a recording gets, so one is refused once it has been made. */
static bool open_stream(struct session *session, const struct question *question,
			struct packet *packet)
{
	const uint32_t channel = packet_number(packet);
	const uint32_t index = packet_number(packet);
	bool is_allowed = true;

	if (question->direction == RECORDING) {
		packet_skip(packet, "LLamL");
		is_allowed = is_microphone(packet_text(packet));
	}
	if (packet->is_broken)
		return false;
	stream_forget(session_stream(session, question->direction, channel));
	if (is_allowed) {
		*question->stream = (struct stream){.session = session,
						    .direction = question->direction,
						    .is_open = true,
						    .channel = channel,
						    .index = index};
		return pass_whole(session, packet);
	}

	const uint32_t deletion[] = {PULSE_DELETE_RECORD_STREAM, sound_next_tag(session->sound),
				     channel};

	stream_forget(question->stream);
	session->sound->refusals |= 1U << SOUND_REFUSED_MONITOR;
	return frame_add_numbers(session->to[SERVER], deletion, COUNT_OF(deletion)) &&
	       session_refuse(session, question->clients_tag, PULSE_DENIED);
}

/* A stream's properties say what is playing, and which call is going on. */
static bool list_own_streams(struct session *session, enum direction direction,
			     struct packet *packet)
{
	static const char *const after_index[] = {
		[PLAYING] = "tLLLamvUUtt1P111f", [RECORDING] = "tLLLamUUttP1v111f"};

	packet_keep(packet);
	while (!packet->is_broken && packet->read < packet->size) {
		const bool is_own =
			sound_has_stream(session->sound, direction, packet_number(packet));

		packet_skip(packet, after_index[direction]);
		(is_own ? packet_keep : packet_drop)(packet);
	}
	return !packet->is_broken &&
	       frame_add_packet(session->to[CLIENT], packet->bytes, packet->kept);
}

static struct question *find_question(const struct session *session, uint32_t tag)
{
	struct sound *sound = session->sound;

	for (size_t i = 0; i < COUNT_OF(sound->questions); i++)
		if (sound->questions[i].session == session && sound->questions[i].tag == tag)
			return &sound->questions[i];
	return NULL;
}

static bool release_request(struct session *session, struct stream *stream)
{
	const int result = evbuffer_add_buffer(session->to[SERVER], stream->request);

	evbuffer_free(stream->request);
	stream->request = NULL;
	return result == 0;
}

static bool hear_answer(struct session *session, bool is_error, uint32_t tag, struct packet *packet)
{
	struct question *place = find_question(session, tag);

	if (!place)
		return true;
	if (!is_error && place->stream && place->stream->request)
		return release_request(session, place->stream);

	const struct question question = *place;

	*place = (struct question){0};
	packet_replace_number(packet, question.clients_tag);
	if (is_error) {
		stream_forget(question.stream);
		return pass_whole(session, packet);
	}
	return question.stream ? open_stream(session, &question, packet)
			       : list_own_streams(session, question.direction, packet);
}

/* The server moves a recording to a monitor by itself when the last microphone goes. */
static void follow_move(struct session *session, struct packet *packet)
{
	struct stream *stream = session_stream(session, RECORDING, packet_number(packet));

	packet_skip(packet, "L");
	if (!stream)
		return;
	stream->is_withheld = !is_microphone(packet_text(packet));
	if (stream->is_withheld)
		session->sound->refusals |= 1U << SOUND_REFUSED_MONITOR;
}

bool session_judge_answer(struct session *session, struct packet *packet)
{
	const uint32_t command = packet_number(packet);
	const uint32_t tag = packet_number(packet);

	if ((command == PULSE_REPLY || command == PULSE_ERROR) && tag & OWN_TAGS)
		return hear_answer(session, command == PULSE_ERROR, tag, packet);
	if (command == PULSE_PLAYBACK_STREAM_KILLED)
		stream_forget(session_stream(session, PLAYING, packet_number(packet)));
	if (command == PULSE_RECORD_STREAM_KILLED)
		stream_forget(session_stream(session, RECORDING, packet_number(packet)));
	if (command == PULSE_RECORD_STREAM_MOVED)
		follow_move(session, packet);
	return !packet->is_broken && pass_whole(session, packet);
}
