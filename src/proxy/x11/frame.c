#include "proxy/x11/frame.h"

#include <errno.h>
#include <string.h>

#include "base/fd.h"
#include "base/text.h"
#include "proxy/x11/link.h"

enum {
	LONGEST_ICON_SIDE = 1024
};

static const struct message_rule from_bridge[] = {
	{.type = LINK_CLIP, .phases = PHASE_ONLY, .fd = FD_ALWAYS},
	{.type = LINK_ICON, .phases = PHASE_ONLY, .fd = FD_ALWAYS},
	{.type = LINK_TITLE, .phases = PHASE_ONLY},
	{.type = LINK_CLASS, .phases = PHASE_ONLY},
	{.type = LINK_SHOW, .phases = PHASE_ONLY},
	{0},
};

/* Returns what follows the TEXT and its NUL. */
static const char *take_name(char *name, const char *text)
{
	AUTO_ARENA struct arena arena = {0};
	const size_t given = strnlen(text, LONGEST_NAME);
	size_t length = given;

	while (length > 0 && (text[length] & 0xc0) == 0x80)
		length--;
	stpcpy(name, text_printable(&arena, arena_copy(&arena, text, length)));
	return text + given + 1;
}

/* It is a row of images, each with its width and height first. Only whole ones pass. */
static void take_icon(struct frame *frame, const struct message *message)
{
	struct clip icon = {0};
	size_t whole = 0;
	uint32_t sides[2];

	clip_receive(&icon, message);
	while (icon.size - whole >= sizeof(sides)) {
		memcpy(sides, icon.bytes + whole, sizeof(sides));

		const size_t end = whole + sizeof(sides) + sizeof(uint32_t) * sides[0] * sides[1];

		if (sides[0] - 1 >= LONGEST_ICON_SIDE || sides[1] - 1 >= LONGEST_ICON_SIDE ||
		    end > icon.size || end > LARGEST_ICON)
			break;
		whole = end;
	}
	frame->methods->set_icon(frame, icon.bytes, whole);
	clip_begin(&icon, CLIP_NOTHING);
}

/* Without the focus it can only take back its last copy, as a password manager does. */
static void take_clip(struct frame *frame, const struct message *message)
{
	clip_begin(&frame->held, CLIP_NOTHING);
	if (!frame->has_focus)
		return;
	clip_receive(&frame->held, message);
	frame->methods->offer(frame);
}

void frame_hear_bridge(struct frame *frame)
{
	AUTO_MESSAGE struct message message;
	struct error ignored;

	if (message_receive(frame->bridge, from_bridge, PHASE_ONLY, &message, &ignored) < 0)
		fd_close(&frame->bridge);
	if (message.type == LINK_CLIP)
		take_clip(frame, &message);
	if (message.type == LINK_ICON && frame->methods->set_icon)
		take_icon(frame, &message);
	if (message.type == LINK_TITLE)
		take_name(frame->title, message.data);
	if (message.type == LINK_CLASS)
		take_name(frame->class, take_name(frame->instance, message.data));
	if (message.type == LINK_TITLE || message.type == LINK_CLASS)
		frame->methods->rename(frame);
	if (message.type == LINK_SHOW)
		frame->methods->show(frame, message.value);
}

/* What has only come back must not replace the application's own copy, which has more forms. */
void frame_paste(struct frame *frame, struct clip *fetched)
{
	const struct clip *held = &frame->held;

	if (fetched->kind != held->kind || fetched->size != held->size ||
	    (held->size > 0 && memcmp(fetched->bytes, held->bytes, held->size) != 0))
		clip_send(frame->bridge, LINK_CLIP, fetched);
	clip_move(&frame->held, fetched);
}

int frame_close(const struct frame *frame, struct error *err)
{
	if (message_send(frame->bridge, LINK_CLOSE, 0) < 0)
		return error_set(err, ECONNABORTED, "its window was closed");
	return 0;
}
