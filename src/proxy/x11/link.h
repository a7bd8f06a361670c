/*
 * Two helpers join a private X server to the desktop. The *bridge* is a client of that server, and
 * has no way to the host. The *frame* owns the window on the desktop, and trusts nothing that the
 * bridge says. These are their messages.
 *
 * command - relay - X server - bridge - frame - the desktop's X server or compositor
 */
#pragma once

enum {
	FRAME_WIDTH = 1280,
	FRAME_HEIGHT = 720,
	LONGEST_NAME = 240, /* Of a title or a class, in bytes. */
	LARGEST_ICON = 2 << 20,
};

enum link_message {
	LINK_READY = 1, /* To their starter. From the frame on X11, VALUE is its window. */
	LINK_CLIP,	/* Either way: the clipboard has changed. As clip_send() makes it. */
	LINK_CLOSE,	/* To the bridge: the user has asked for that. */

	/* To the frame. */
	LINK_TITLE,
	LINK_CLASS, /* The data is the instance's name and the class, each with a NUL. */
	LINK_ICON,  /* As LINK_CLIP, in the format of _NET_WM_ICON. */
	LINK_SHOW,  /* VALUE is whether the server has a window. */
};
