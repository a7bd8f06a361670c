#include "proxy/x11/clip.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/fd.h"

const struct clip_type clip_types[] = {
	{.name = "UTF8_STRING", .kind = CLIP_TEXT},
	{.name = "text/plain;charset=utf-8", .kind = CLIP_TEXT},
	{.name = "text/plain", .kind = CLIP_TEXT},
	{.name = "image/png", .kind = CLIP_IMAGE},
};

void clip_begin(struct clip *clip, enum clip_kind kind)
{
	free(clip->bytes);
	clip->bytes = NULL;
	clip->size = 0;
	clip->kind = kind;
}

void clip_add(struct clip *clip, const void *bytes, size_t size)
{
	char *larger = clip->kind == CLIP_NOTHING || size > LARGEST_CLIP - clip->size
			       ? NULL
			       : realloc(clip->bytes, clip->size + size + 1);

	if (!larger) {
		clip_begin(clip, CLIP_NOTHING);
		return;
	}
	memcpy(larger + clip->size, bytes, size);
	clip->bytes = larger;
	clip->size += size;
}

void clip_move(struct clip *to, struct clip *from)
{
	free(to->bytes);
	*to = *from;
	*from = (struct clip){0};
}

void clip_send(int socket, int type, const struct clip *clip)
{
	message_give_fd(socket, type, (int)clip->kind, fd_from_bytes(clip->bytes, clip->size));
}

/* pread() refuses a pipe, with which the sender could make us wait. */
void clip_receive(struct clip *clip, const struct message *message)
{
	char piece[1 << 16];
	ssize_t size = 0;

	clip_begin(clip, message->value > 0 && message->value <= CLIP_ICON
				 ? (enum clip_kind)message->value
				 : CLIP_NOTHING);
	while (clip->kind != CLIP_NOTHING &&
	       (size = pread(message->fd, piece, sizeof(piece), (off_t)clip->size)) > 0)
		clip_add(clip, piece, (size_t)size);
}
