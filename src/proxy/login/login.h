/*
 * The helper that keeps a login the same in two states: a checkout's, and the one that all
 * checkouts take it from. It copies, since a program cannot rename over a file that is mounted.
 */
#pragma once

#include "base/arena.h"

struct login_file {
	const char *rest; /* Beneath the home. */
	text_list keys;	  /* Of its JSON, with dots between the levels. None for the whole file. */
};

typedef LIST(struct login_file) login_files;

enum login_side {
	LOGIN_OWN,
	LOGIN_SHARED,
	LOGIN_SIDES
};

struct login_order {
	login_files files;
	int states[LOGIN_SIDES]; /* Their directories. */
	int landlock_abi;

	/* These are the helper's. */
	int signals;
	int *watches; /* One for each side of each file. */
};

enum login_message {
	LOGIN_COPY = 1, /* From the launcher. The answer is LOGIN_COPIED, or a failure. */
	LOGIN_COPIED,
};

/* The steps of the helper's job, for a struct login_order. */
int login_enter(void *self, int socket, struct error *err);
int login_serve(void *self, int socket, struct error *err);

/* In copy.c: copies what has changed on either side, and has SIGIO sent at the next change. */
int login_copy(const struct login_order *order, struct error *err);
