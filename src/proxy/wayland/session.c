#include "proxy/wayland/session.h"

#include <string.h>

#include "proxy/wayland/globals.h"
#include "proxy/wayland/wire.h"

enum verdict {
	PASS,
	DROP,
	END,
};

static uint32_t word_at(const uint8_t *bytes, size_t index)
{
	uint32_t word = 0;

	memcpy(&word, bytes + index * sizeof(word), sizeof(word));
	return word;
}

struct wayland_message wayland_message_at(const uint8_t *header)
{
	return (struct wayland_message){.object = word_at(header, 0),
					.opcode = word_at(header, 1) & UINT16_MAX,
					.arguments = header + WAYLAND_HEADER_SIZE,
					.size = (word_at(header, 1) >> 16) - WAYLAND_HEADER_SIZE};
}

uint32_t wayland_word(const struct wayland_message *message, size_t index)
{
	return index < message->size / sizeof(uint32_t) ? word_at(message->arguments, index) : 0;
}

const char *wayland_text(const struct wayland_message *message, size_t index)
{
	const size_t size = wayland_word(message, index);
	const size_t start = (index + 1) * sizeof(uint32_t);

	if (size == 0 || size > message->size - start)
		return "";

	const char *text = (const char *)message->arguments + start;

	return strnlen(text, size) == size - 1 ? text : "";
}

/* Both a global's announcement and its binding start with its name and its interface. */
static bool is_of_ordinary_global(const struct wayland_message *message)
{
	return wayland_is_ordinary(wayland_text(message, 1));
}

static uint32_t *find_shown(struct wayland_session *session, uint32_t name)
{
	for (size_t i = 0; i < session->shown_count; i++)
		if (session->shown[i] == name)
			return &session->shown[i];
	return NULL;
}

/* No ordinary global can destroy one, so its number is never another object's. */
static bool is_registry(const struct wayland_session *session, uint32_t object)
{
	return object < WAYLAND_MOST_OBJECTS && session->registries[object / 8] & 1U << object % 8;
}

static enum verdict judge_request(struct wayland_session *session,
				  const struct wayland_message *request)
{
	if (is_registry(session, request->object))
		return request->opcode == REGISTRY_BIND && is_of_ordinary_global(request) &&
				       find_shown(session, word_at(request->arguments, 0))
			       ? PASS
			       : END;
	if (request->object != DISPLAY || request->opcode != DISPLAY_GET_REGISTRY)
		return PASS;
	if (request->size != sizeof(uint32_t) ||
	    word_at(request->arguments, 0) >= WAYLAND_MOST_OBJECTS)
		return END;

	const uint32_t registry = word_at(request->arguments, 0);

	session->registries[registry / 8] |= (uint8_t)(1U << registry % 8);
	return PASS;
}

static enum verdict judge_event(struct wayland_session *session,
				const struct wayland_message *event)
{
	if (!is_registry(session, event->object) || event->opcode != REGISTRY_GLOBAL)
		return PASS;
	if (event->size < sizeof(uint32_t))
		return END;

	const uint32_t name = word_at(event->arguments, 0);
	uint32_t *known = find_shown(session, name);

	if (!is_of_ordinary_global(event)) {
		/* Some compositors give a removed global's name to the next. */
		if (known)
			*known = session->shown[--session->shown_count];
		return DROP;
	}
	if (!known && session->shown_count == WAYLAND_MOST_GLOBALS)
		return END;
	if (!known)
		session->shown[session->shown_count++] = name;
	return PASS;
}

bool wayland_session_hear(struct wayland_session *session, enum wayland_side side)
{
	struct wayland_stream *stream = &session->from[side];

	while (stream->size - stream->passed >= WAYLAND_HEADER_SIZE) {
		uint8_t *start = stream->bytes + stream->passed;
		const size_t size = word_at(start, 1) >> 16;
		const size_t left = stream->size - stream->passed;

		if (size < WAYLAND_HEADER_SIZE || size % sizeof(uint32_t) != 0)
			return false;
		if (size > left)
			break;

		const struct wayland_message message = wayland_message_at(start);
		const enum verdict verdict = side == WAYLAND_CLIENT
						     ? judge_request(session, &message)
						     : judge_event(session, &message);

		if (verdict == END)
			return false;
		if (verdict == DROP) {
			memmove(start, start + size, left - size);
			stream->size -= size;
		} else {
			stream->passed += size;
		}
	}
	return true;
}
