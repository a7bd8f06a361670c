/*
 * One client's conversation with the compositor. Every object comes from a global, so the filter
 * needs to understand only the registries: it hides the globals that are not ordinary, and ends a
 * client that binds one all the same.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum wayland_side {
	WAYLAND_CLIENT,
	WAYLAND_COMPOSITOR,
	WAYLAND_SIDE_COUNT,
};

enum {
	WAYLAND_HEADER_SIZE = 8,
	WAYLAND_MOST_GLOBALS = 1 << 14, /* Each time that a screen is plugged in adds one. */
	WAYLAND_MOST_OBJECTS = 1 << 22,
};

/* What one side has sent. It holds the largest message that the header can describe. */
struct wayland_stream {
	size_t size;
	size_t passed; /* So many of its first bytes may go to the other side. */
	uint8_t bytes[1 << 16];
};

/* It starts zeroed. Its pages take memory only as they are used. */
struct wayland_session {
	size_t shown_count;
	uint32_t shown[WAYLAND_MOST_GLOBALS]; /* The names of the globals that the client may bind.
					       */
	struct wayland_stream from[WAYLAND_SIDE_COUNT];
	uint8_t registries[WAYLAND_MOST_OBJECTS / 8]; /* One bit for each object. */
};

struct wayland_message {
	uint32_t object;
	uint32_t opcode;
	const uint8_t *arguments;
	size_t size; /* Of those. */
};

struct wayland_message wayland_message_at(const uint8_t *header);
/* The argument that starts at the word INDEX. One that is missing or broken is 0, or "". */
uint32_t wayland_word(const struct wayland_message *message, size_t index);
const char *wayland_text(const struct wayland_message *message, size_t index);

/* Judges the whole messages that SIDE's stream has gained. False if the session must end. */
bool wayland_session_hear(struct wayland_session *session, enum wayland_side side);
