/*
 * The relay between the caller's terminal (the outer one) and the sandbox's private one. Output is
 * always relayed. The keyboard is relayed only while it is "taken", with the outer terminal raw.
 */
#pragma once

#include <poll.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <termios.h>

#include "base/error.h"
#include "proxy/output/budget.h"
#include "proxy/terminal/screen.h"

struct terminal_buffer {
	char bytes[4096];
	size_t start, end;
};

struct terminal {
	unsigned int fds; /* Bit N: descriptor N is the outer terminal. 0: there is no relay. */
	int outer;
	bool shares_outer; /* It is the caller's open file, and so blocks. */
	int master;
	bool is_controlling;
	bool new_session;
	bool in_pipeline; /* Our output goes to a program that may want the keyboard: a pager. */
	bool master_is_quiet;

	bool has_keyboard;
	bool has_copied_modes;
	bool made_raw; /* If another launcher was first, it is theirs to restore. */
	struct termios saved;
	int64_t keyboard_paused_until;
	/* Whether these keys were typed since the keyboard was taken. */
	bool typed_interrupt, typed_suspend;
	int64_t keys_held_until; /* Until init has seen whom a signal's key is for. */
	int key_signal;		 /* What the keys just read make the private terminal send, or 0. */

	struct terminal_buffer input, output;
	bool output_is_verbatim;      /* The outer terminal must add nothing to it. */
	struct output_budget *budget; /* NULL for no limit. */
	struct screen screen;
};

enum {
	TERMINAL_POLL_COUNT = 2
};

/* Finds out which of descriptors 0 to 2 are the terminal to replace. */
int terminal_open(struct terminal *terminal, bool new_session, struct error *err);

/* Takes ownership of the private terminal's MASTER. */
void terminal_attach(struct terminal *terminal, int master);

/* Restores the outer terminal, and closes both. */
void terminal_close(struct terminal *terminal);

/* Whether to take the keyboard without waiting for the command to ask for it. */
bool terminal_is_interactive(const struct terminal *terminal);

/* Whether a line on standard error would land in what a full-screen program has drawn. */
bool terminal_is_occupied(const struct terminal *terminal);

/* Returns false in the background. */
bool terminal_take_keyboard(struct terminal *terminal);
/* Does nothing while whole lines are waiting: the change would turn a Ctrl-D into a NUL. */
void terminal_make_raw(struct terminal *terminal);
void terminal_release_keyboard(struct terminal *terminal);

/* Copies the size inwards. Returns whether it changed, which the kernel tells the foreground. */
bool terminal_resize(struct terminal *terminal);

/* Fills in what to poll for, and returns the timeout. */
int terminal_watch(const struct terminal *terminal, bool may_take_keyboard,
		   struct pollfd polled[TERMINAL_POLL_COUNT]);
void terminal_transfer(struct terminal *terminal, const struct pollfd polled[TERMINAL_POLL_COUNT]);

/* Writes out what the private terminal holds now. False if the outer one takes nothing for that
 * long. */
bool terminal_drain(struct terminal *terminal, int patience_ms);
