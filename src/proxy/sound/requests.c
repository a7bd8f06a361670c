/* What becomes of a client's commands. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "proxy/sound/session.h"

static bool pass(struct session *session, const struct packet *packet)
{
	return frame_add_packet(session->to[SERVER], packet->bytes, packet->kept);
}

/* Gives the request a tag of the filter's. NULL if too many are unanswered. */
static const struct question *take_over(struct session *session, const struct request *request,
					const struct packet *packet, struct stream *stream)
{
	struct sound *sound = session->sound;
	struct packet start = {.bytes = packet->bytes, .size = packet->kept};

	for (size_t i = 0; i < COUNT_OF(sound->questions); i++) {
		if (sound->questions[i].session)
			continue;
		sound->questions[i] = (struct question){.session = session,
							.direction = request->command->direction,
							.tag = sound_next_tag(sound),
							.clients_tag = request->tag,
							.stream = stream};
		packet_skip(&start, "LL");
		packet_replace_number(&start, sound->questions[i].tag);
		return &sound->questions[i];
	}
	return NULL;
}

/* The sandbox never has the real cookie, which would also open a server's network port. */
static bool authenticate(struct session *session, const struct request *request,
			 const struct packet *packet)
{
	const struct sound_plan *plan = session->sound->plan;

	if (request->version < OLDEST_VERSION)
		return session_refuse(session, request->tag, PULSE_WRONG_VERSION);
	if (plan->cookie_size >= COOKIE_SIZE)
		memcpy(request->cookie, plan->cookie, COOKIE_SIZE);
	session->has_version = true;
	return pass(session, packet);
}

static enum pulse_error deny(struct sound *sound, enum sound_refusal refusal)
{
	sound->refusals |= 1U << refusal;
	return PULSE_DENIED;
}

/* pipewire-pulse would take "56e1" for device 56, and its session manager for object 560. */
static bool is_ambiguous(const char *name)
{
	return name && strtol(name, NULL, 10) != 0 && name[strspn(name, TEXT_DIGITS)];
}

static enum pulse_error check_creation(struct sound *sound, const struct request *request)
{
	if (request->command->direction == RECORDING && !sound->plan->records)
		return deny(sound, SOUND_REFUSED_RECORDING);
	if (request->overheard != NO_INDEX)
		return deny(sound, SOUND_REFUSED_MONITOR);
	if (request->is_exclusive)
		return PULSE_NOT_SUPPORTED;
	return is_ambiguous(request->device_name) ? PULSE_NO_SUCH_ENTITY : PULSE_OK;
}

static struct stream *find_free_stream(struct sound *sound)
{
	for (size_t i = 0; i < COUNT_OF(sound->streams); i++)
		if (!sound->streams[i].session)
			return &sound->streams[i];
	return NULL;
}

/*
 * PipeWire links a stream to whatever has the name or number that it asks for, another client's
 * stream too. So the server is first asked, under the same tag, whether that is a device.
 */
static bool confirm_device(struct session *session, const struct request *request,
			   const struct packet *packet, const struct question *question)
{
	const uint32_t command =
		question->direction == PLAYING ? PULSE_GET_SINK_INFO : PULSE_GET_SOURCE_INFO;
	struct evbuffer *waiting = question->stream->request = evbuffer_new();

	return waiting && frame_add_packet(waiting, packet->bytes, packet->kept) &&
	       frame_add_named(session->to[SERVER],
			       (uint32_t[]){command, question->tag, request->device}, 3,
			       request->device_name);
}

static bool create(struct session *session, const struct request *request,
		   const struct packet *packet)
{
	const enum pulse_error error = check_creation(session->sound, request);

	if (error)
		return session_refuse(session, request->tag, error);

	struct stream *stream = find_free_stream(session->sound);
	const struct question *question =
		stream ? take_over(session, request, packet, stream) : NULL;

	if (!question)
		return session_refuse(session, request->tag,
				      deny(session->sound, SOUND_REFUSED_STREAM));
	*stream = (struct stream){.session = session, .direction = question->direction};
	if (question->direction == RECORDING)
		session->sound->refusals |= 1U << SOUND_HAS_RECORDED;
	return request->device != NO_INDEX || request->device_name
		       ? confirm_device(session, request, packet, question)
		       : pass(session, packet);
}

static bool use_channel(struct session *session, const struct request *request,
			const struct packet *packet)
{
	struct stream *stream =
		session_stream(session, request->command->direction, request->stream);

	if (!stream)
		return session_refuse(session, request->tag, PULSE_NO_SUCH_ENTITY);
	if (request->command->treatment == TREAT_DELETE)
		stream_forget(stream);
	return pass(session, packet);
}

bool session_judge_request(struct session *session, struct packet *packet)
{
	struct request request;

	if (!request_read(packet, &request))
		return false;

	const struct command *command = request.command;

	/* The version says how the server reads all else, so it comes first, and once. */
	if (session->has_version == (command->treatment == TREAT_AUTHENTICATE))
		return session_refuse(session, request.tag, PULSE_DENIED);
	if (request.tag & OWN_TAGS)
		return session_refuse(session, request.tag, PULSE_INVALID);
	switch (command->treatment) {
	case TREAT_PASS:
		return pass(session, packet);
	case TREAT_AUTHENTICATE:
		return authenticate(session, &request, packet);
	case TREAT_CREATE:
		return create(session, &request, packet);
	case TREAT_DELETE:
	case TREAT_CHANNEL:
		return use_channel(session, &request, packet);
	case TREAT_INDEX:
		return sound_has_stream(session->sound, command->direction, request.stream)
			       ? pass(session, packet)
			       : session_refuse(session, request.tag, PULSE_NO_SUCH_ENTITY);
	case TREAT_LIST:
		return take_over(session, &request, packet, NULL)
			       ? pass(session, packet)
			       : session_refuse(session, request.tag, PULSE_BUSY);
	case TREAT_ANSWER_EMPTY:
		return frame_add_numbers(session->to[CLIENT],
					 (uint32_t[]){PULSE_REPLY, request.tag}, 2);
	case TREAT_ANSWER_ABSENT:
		return session_refuse(session, request.tag, PULSE_NO_SUCH_ENTITY);
	case TREAT_REFUSE_QUIETLY:
		return session_refuse(session, request.tag, PULSE_DENIED);
	case TREAT_REFUSE:
		break;
	}
	return session_refuse(session, request.tag, deny(session->sound, SOUND_REFUSED_CHANGE));
}
