/* Both sides of a Wayland session, in pieces of any size. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "fuzz/fuzz.h"
#include "proxy/wayland/globals.h"
#include "proxy/wayland/session.h"
#include "proxy/wayland/wire.h"

/*
 * What has passed binds and announces only ordinary globals. REGISTRY is the last one that the
 * client has asked for, and 0 before that.
 */
static void check_passed(const struct wayland_stream *stream, enum wayland_side side,
			 uint32_t *registry)
{
	for (size_t at = 0; at < stream->passed;) {
		const struct wayland_message message = wayland_message_at(stream->bytes + at);

		if (*registry && message.object == *registry) {
			if ((side == WAYLAND_CLIENT || message.opcode == REGISTRY_GLOBAL) &&
			    !wayland_is_ordinary(wayland_text(&message, 1)))
				abort();
		} else if (side == WAYLAND_CLIENT && message.object == DISPLAY &&
			   message.opcode == DISPLAY_GET_REGISTRY) {
			*registry = wayland_word(&message, 0);
		}
		at += WAYLAND_HEADER_SIZE + message.size;
		if (at > stream->passed)
			abort();
	}
}

/* Each piece has one byte before it: its side, and its size. */
void fuzz_wayland_filter(const struct input *input)
{
	struct wayland_session *session = calloc(1, sizeof(*session));
	const char *end = input->bytes + input->size;
	uint32_t registry = 0;

	for (const char *next = input->bytes; session && next < end;) {
		const enum wayland_side side = (uint8_t)*next & 1;
		const size_t wanted = (uint8_t)*next++ >> 1;
		struct wayland_stream *stream = &session->from[side];
		const size_t size = MIN(MIN(wanted, (size_t)(end - next)),
					sizeof(stream->bytes) - stream->size);

		memcpy(stream->bytes + stream->size, next, size);
		next += size;
		stream->size += size;
		if (!wayland_session_hear(session, side))
			break;
		if (stream->passed > stream->size)
			abort();
		check_passed(stream, side, &registry);
		stream->size -= stream->passed;
		memmove(stream->bytes, stream->bytes + stream->passed, stream->size);
		stream->passed = 0;
	}
	free(session);
}
