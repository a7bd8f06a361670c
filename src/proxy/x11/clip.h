/* A copy of what a clipboard holds, in one form. */
#pragma once

#include "base/message.h"

enum {
	LARGEST_CLIP = 64 << 20,
	CLIP_TYPE_COUNT = 4,
};

enum clip_kind {
	CLIP_NOTHING,
	CLIP_TEXT,
	CLIP_IMAGE,
	CLIP_ICON, /* No clipboard holds one, but it travels in the same way. */
};

/* What X11 and Wayland call the kinds that cross. Of those on offer, the first is taken. */
extern const struct clip_type {
	const char *name;
	enum clip_kind kind;
} clip_types[CLIP_TYPE_COUNT];

struct clip {
	enum clip_kind kind;
	char *bytes;
	size_t size;
};

/* Empties it. */
void clip_begin(struct clip *clip, enum clip_kind kind);
/* One that grows beyond LARGEST_CLIP becomes CLIP_NOTHING, and stays so. */
void clip_add(struct clip *clip, const void *bytes, size_t size);
/* Leaves FROM empty. */
void clip_move(struct clip *to, struct clip *from);

void clip_send(int socket, int type, const struct clip *clip);
void clip_receive(struct clip *clip, const struct message *message);
