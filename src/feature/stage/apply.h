/* Makes a stage's changes on the host. If it is cut short, doing it again finishes the job. */
#pragma once

#include "feature/stage/changes.h"

enum apply_remark {
	APPLY_CONFLICT, /* Both versions stay. */
	APPLY_UNSYNCED, /* The same, since a power cut may have damaged it. */
	APPLY_MERGED,
	APPLY_NOT_A_FILE, /* A FIFO or a socket, which is dropped. */
	APPLY_NOT_SETUID, /* It is applied without that bit. */
	APPLY_CUT_ACL,	  /* It is applied without the entries for other users and groups. */
};

struct apply_request {
	const bool *chosen; /* One for each change. The directories above one come with it. */
	bool forces;	    /* The stage's version wins a conflict. */
	void *listener;
	void (*remark)(void *listener, enum apply_remark remark, const struct change *change);
	void (*tell)(void *listener, const char *line); /* About a repository. */
	/* Called for each listed change that has been made. */
	void (*progress)(void *listener, const struct change *change);
};

/*
 * CHANGES are those of a settled stage, which must be settled again afterwards. Returns how many
 * repositories stay staged, in part or whole.
 */
int stage_apply(const struct changes *changes, const struct apply_request *request,
		struct error *err);
