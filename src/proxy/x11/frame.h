/* The frame; see link.h. This is what it does on either kind of desktop. */
#pragma once

#include "helper/helper.h"
#include "proxy/x11/clip.h"

struct frame {
	const struct frame_methods *methods;
	int bridge; /* -1 once that has gone. */
	bool has_focus;
	struct clip held; /* What has last crossed, either way. */
	/* These are printable UTF-8, each of at most 4 * LONGEST_NAME bytes. */
	char title[1024], instance[1024], class[1024];
};

struct frame_methods {
	void (*rename)(struct frame *frame);
	void (*set_icon)(struct frame *frame, const void *words, size_t size); /* May be NULL. */
	void (*show)(struct frame *frame, bool is_shown);
	/* Puts what is held on the desktop's clipboard. */
	void (*offer)(struct frame *frame);
};

void frame_hear_bridge(struct frame *frame);
/* Gives the sandbox what was FETCHED from the desktop's clipboard, and empties that. */
void frame_paste(struct frame *frame, struct clip *fetched);
/* The user has closed the window. Fails if there is no bridge to ask the application. */
int frame_close(const struct frame *frame, struct error *err);
