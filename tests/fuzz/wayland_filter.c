/* Both sides of a Wayland session, in pieces of any size. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "fuzz/fuzz.h"
#include "proxy/wayland/session.h"

/* Each piece has one byte before it: its side, and its size. */
void fuzz_wayland_filter(const struct input *input)
{
	struct wayland_session *session = calloc(1, sizeof(*session));
	const char *end = input->bytes + input->size;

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
		stream->size -= stream->passed;
		memmove(stream->bytes, stream->bytes + stream->passed, stream->size);
		stream->passed = 0;
	}
	free(session);
}
